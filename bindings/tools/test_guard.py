"""The guard against edits of the real header."""

import unittest

from guard import breaks, facts, lacking
from header import ROOT, Header

TEXT = (ROOT / "include/lmsrec.h").read_text()
REAL = Header(TEXT)
BASELINE = [f"ABI {REAL.major}.{REAL.minor}", *facts(REAL)]
NEWER = (f"LMSREC_ABI_MINOR {REAL.minor}", f"LMSREC_ABI_MINOR {REAL.minor + 1}")


def edited(*edits):
    text = TEXT
    for old, new in edits:
        assert old in text, old
        text = text.replace(old, new)
    return Header(text)


class Guard(unittest.TestCase):
    def test_a_removal_or_a_change_is_a_break(self):
        for edit in [
            ("LMSREC_STATUS_BUSY = 5", "LMSREC_STATUS_BUSY = 50"),
            ("  uint32_t seeks;", ""),
            ("  double variety;", "  int64_t variety;"),
            ("  size_t top;", "  size_t first;\n  size_t top;"),
            ("lmsrec_lists_count(", "lmsrec_lists_size("),
            ("size_t index,", "uint32_t index,"),
        ]:
            with self.subTest(edit):
                self.assertIn("removed or changed", breaks(BASELINE, edited(edit, NEWER))[0])

    def test_an_addition_needs_only_a_new_minor_version(self):
        grown = ("  double variety;", "  double variety;\n  size_t more;")
        self.assertIn("MINOR", breaks(BASELINE, edited(grown))[0])
        self.assertEqual(breaks(BASELINE, edited(grown, NEWER)), [])
        self.assertEqual(breaks(BASELINE, edited(("size_t index,", "size_t place,"))), [])

    def test_a_new_call_is_missed_in_both_bindings(self):
        self.assertEqual(len(lacking(edited(("lmsrec_lists_count(", "lmsrec_lists_size(")))), 2)
