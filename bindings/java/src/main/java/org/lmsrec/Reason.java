package org.lmsrec;

import java.util.Optional;

/** Why an item is in a list: a code with up to two ids for the host to translate, and the same in English. */
public final class Reason {
    private final ReasonCode code;
    private final String item;
    private final String subject;
    private final String text;

    Reason(Struct owner) {
        code = ReasonCode.of(owner.getLong(Abi.ITEM_REASON), null);
        item = owner.getString(Abi.ITEM_REASON_ITEM);
        subject = owner.getString(Abi.ITEM_REASON_SUBJECT);
        text = owner.getString(Abi.ITEM_REASON_TEXT);
    }

    /** Empty for a code that is newer than this binding. Show the {@link #text} then. */
    public Optional<ReasonCode> code() {
        return Optional.ofNullable(code);
    }

    /** The code's ITEM, or "". */
    public String item() {
        return item;
    }

    /** The code's SUBJECT, or "". */
    public String subject() {
        return subject;
    }

    /** Plain English text that a page must escape. */
    public String text() {
        return text;
    }

    @Override
    public String toString() {
        return text;
    }
}
