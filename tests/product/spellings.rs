//! The ways in which people save a table. Each gives the clean file's records, or says why not.

use std::io::Write;

use proptest::prelude::*;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::{Value, json};

use crate::site::Site;

const CLEAN: [&str; 12] = [
    "learner,course,action,origin,time\n007,café,withdraw,assigned,2025-01-31T09:30:00\n7,b,enrol,chosen,2025-02-01T21:05:00",
    "learner,concept,outcome,seconds,pauses,score,time\n007,café,failed,1234.5,2,0.575,2025-01-31T09:30:00\n7,k,viewed,61,0,1,",
    "learner,course,score,level\n007,café,0.25,high",
    "learner,course,response,time\n007,café,dismissed,2025-01-31T09:30:00",
    "course,title,status,opens\n007,Café crème,retired,2025-01-31T09:30:00",
    "concept,title,course,position\n007,Café,c,3",
    "course,teacher\n007,Zoë\n7,",
    "course,topic\n007,café",
    "resource,concept\n007,café",
    "course,requires\n007,café",
    "concept,requires\n007,café",
    "learner,group,use\n007,café,serve-only",
];

type Table = Vec<Vec<String>>;

fn joined(table: &Table, delimiter: &str, end: &str) -> String {
    table.iter().map(|row| row.join(delimiter) + end).collect()
}

/// With each cell below the header changed.
fn changed(table: &Table, change: impl Fn(&str, &str) -> Option<String>) -> Table {
    let row = |row: &Vec<String>| {
        Vec::from_iter(
            table[0].iter().zip(row).map(|(name, cell)| change(name, cell).unwrap_or(cell.clone())),
        )
    };
    [table[0].clone()].into_iter().chain(table[1..].iter().map(row)).collect()
}

fn dated(table: &Table, format: &str) -> Table {
    changed(table, |_, cell| {
        cell.contains('T')
            .then(|| cell.parse::<jiff::civil::DateTime>().ok())
            .flatten()
            .map(|time| time.strftime(format).to_string())
    })
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn workbook(table: &Table) -> Vec<u8> {
    let (mut book, date) = (Workbook::new(), Format::new().set_num_format("dd/mm/yyyy hh:mm"));
    book.add_worksheet().write(0, 0, "Notes").unwrap();
    let sheet = book.add_worksheet();
    sheet.write(0, 0, "Export").unwrap();
    for (row, cells) in (2..).zip(table) {
        for (column, cell) in (1..).zip(cells).filter(|own| !own.1.is_empty()) {
            match (cell.parse::<f64>(), ExcelDateTime::parse_from_str(cell)) {
                (Ok(number), _) if cell != "007" => sheet.write(row, column, number),
                (_, Ok(time)) if cell.contains('T') => {
                    sheet.write_with_format(row, column, &time, &date)
                }
                _ => sheet.write(row, column, cell),
            }
            .unwrap();
        }
    }
    book.save_to_buffer().unwrap()
}

fn spellings(table: &Table) -> Vec<(Vec<u8>, Value)> {
    let (plain, with_header) = (joined(table, ",", "\n"), |header: &dyn Fn(&str) -> String| {
        [vec![table[0].iter().map(|name| header(name)).collect()], table[1..].to_vec()].concat()
    });
    let synonym = |name: &str| match name {
        "learner" => "Student ID".into(),
        "time" => "Timestamp".into(),
        "course" | "concept" => format!("{name}_id"),
        name => name.into(),
    };
    let extra = Table::from_iter(
        table.iter().map(|row| [row.clone(), vec!["remark".into(), String::new()]].concat()),
    );
    let percent = |name: &str, cell: &str| {
        (name == "score")
            .then(|| format!("{} %", (cell.parse::<f64>().unwrap() * 1e3).round() / 10.0))
    };
    let mut texts = vec![
        joined(table, ";", "\r\n"),
        joined(table, "\t", "\r"),
        format!("\u{feff}sep=;\n{}", joined(table, " ; ", "\n")),
        format!("Course\nExported on 3 May, by hand\n\n{}", joined(table, ",", "\n,,\n\n")),
        format!("{plain}{}", table[0].join(",")),
        joined(&with_header(&|name| format!("\" {} \"", name.to_uppercase())), ",", "\n"),
        joined(&with_header(&synonym), ",", "\n"),
        joined(&table.iter().map(|row| row.iter().rev().cloned().collect()).collect(), ",", "\n"),
        joined(&extra, ",", "\n"),
        joined(
            &changed(table, |_, cell| Some(cell.replace("1234.", "1 234.").replace('.', ","))),
            ";",
            "\n",
        ),
        joined(&changed(table, percent), ",", "\n"),
        joined(&changed(table, |_, cell| (cell == "007").then(|| "=\"007\"".into())), ",", "\n"),
    ];
    let dates = [
        "%d/%m/%Y %H:%M",
        "%-m/%-d/%y %-I:%M %p",
        "%d.%m.%Y %H:%M:%S",
        "%Y/%m/%d %H:%M",
        "%-d %B %Y, %H:%M",
        "%a, %b %-d, %Y %I:%M:%S %P",
        "%d-%b-%y %H:%M UTC",
        "%Y%m%d%H%M%S",
        "%Y年%-m月%-d日 %H:%M",
        "%a %b %d %H:%M:%S %Y",
    ];
    texts.extend(dates.map(|format| joined(&dated(table, format), ";", "\n")));
    let utf16 = format!("\u{feff}{}", joined(table, "\t", "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files = texts.into_iter().map(String::into_bytes).chain([
        utf16,
        gzipped(plain.as_bytes()),
        workbook(table),
    ]);
    let renamed = joined(
        &with_header(&|name| if name == table[0][0] { "Nr.".into() } else { name.into() }),
        ",",
        "\n",
    );
    let with_options = [
        (encoding_rs::WINDOWS_1252.encode(&plain).0.into(), json!({"encoding": "windows-1252"})),
        (renamed.into(), json!({"map": {&table[0][0]: "nr"}})),
        (plain.replace("T09", "T10").replace("T21", "T22").into(), json!({"time_zone": "+01:00"})),
    ];
    files.map(|file| (file, json!({}))).chain(with_options).collect()
}

#[test]
fn every_kind_in_every_spelling_gives_the_clean_files_records() {
    for clean in CLEAN {
        let site = Site::new();
        let first = site.import(clean).unwrap();
        let table: Table =
            clean.lines().map(|line| line.split(',').map(String::from).collect()).collect();
        for (file, options) in spellings(&table) {
            let text = String::from_utf8_lossy(&file[..file.len().min(300)]).into_owned();
            let again = site.import_with(file, options).expect(&text);
            let (last, written) = (again.files.last().unwrap(), again.written);
            // Any other value would be a new event or a changed row.
            assert_eq!(
                (last.kind, last.rows),
                (first.files[0].kind, first.files[0].rows),
                "{text}"
            );
            assert_eq!((written.change, written.duplicates), (1, first.written.events), "{text}");
        }
    }
}

#[test]
fn what_is_ambiguous_names_the_option_that_settles_it() {
    for (file, words, options, stored) in [
        (
            "learner,concept,time\na,k,01/02/2025",
            "--date-order",
            json!({"date_order": "mdy"}),
            "1735776000000 -",
        ),
        (
            "learner,concept,time\na,k,13/02/2025\na,k,02/13/2025",
            "--date-order",
            json!({"date_order": "dmy", "skip_bad_rows": true}),
            "1739404800000 -",
        ),
        ("learner;concept;seconds\na;k;1.234", "--decimal", json!({"decimal": "comma"}), "- 1234"),
        (
            "learner,concept,seconds\na,k,\"1,234\"",
            "--decimal",
            json!({"decimal": "comma"}),
            "- 1.234",
        ),
        (
            "user,student,concept\na,b,k",
            "--map learner=",
            json!({"map": {"learner": "student"}}),
            "- -",
        ),
    ] {
        let site = Site::new();
        assert!(site.import(file).unwrap_err().message.contains(words), "{file}");
        site.import_with(file, options).unwrap();
        assert_eq!(site.query("SELECT time, seconds FROM activity"), [stored]);
    }
    let error = Site::new()
        .import_with("learner,course\na,b", json!({"map": {"time": "Zeit"}}))
        .unwrap_err();
    assert!(error.message.contains("no file has the header `Zeit`"), "{error}");
}

#[test]
fn the_whole_file_settles_what_one_cell_does_not() {
    let filler = "b;k;05/05/2025;1\n".repeat(3000);
    for (file, first) in [
        (
            format!(
                "learner;concept;time;seconds\na;k;01/02/2025;1.234\n{filler}b;k;01/13/2025;0,5"
            ),
            "1735776000000 1234",
        ),
        (
            format!(
                "learner;concept;time;seconds\na;k;01/02/2025;1.234\n{filler}b;k;13/01/2025;0.5"
            ),
            "1738368000000 1.234",
        ),
        ("learner,concept,time,seconds\na,k,45689,3:05\nb,k,45690.5,1".into(), "1738368000000 185"),
        ("learner,concept,time\na,k,45689\nb,k,3".into(), "45689000 -"),
        ("learner,concept,date,time\na,k,1 Feb 2025,00:01".into(), "1738368060000 -"),
    ] {
        let site = Site::new();
        assert_eq!(site.import(&file).unwrap().written.events, file.lines().count() as u64 - 1);
        assert_eq!(site.query("SELECT time, seconds FROM activity WHERE learner = 1"), [first]);
    }
}

#[test]
fn input_past_a_limit_is_refused_under_a_memory_cap() {
    let site = Site::new();
    let (long, mut book) =
        ("x".repeat(3 << 20), zip::ZipWriter::new(std::io::Cursor::new(Vec::new())));
    book.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    book.write_all(long.as_bytes()).unwrap();
    let blank = gzipped(&vec![b' '; 1 << 20]);
    let bomb =
        [gzipped(b"learner,course\n"), [blank, gzipped(b"\na,b\n")].concat().repeat(2000)].concat();
    for (file, words) in [
        (format!("learner,course\na,\"{long}").into_bytes(), "longer than 2 MB"),
        (format!("[{{\"verb\": \"{long}\"}}]").into_bytes(), "longer than 2 MB"),
        ("[".repeat(100_000).into_bytes(), "recursion limit"),
        (book.finish().unwrap().into_inner(), "a cell is longer than 2 MB"),
        (bomb, "200 times its size"),
    ] {
        site.file("big", file);
        let script = format!(
            "ulimit -d 200000; exec {} import big --home home",
            env!("CARGO_BIN_EXE_lmsrec")
        );
        let output = std::process::Command::new("sh")
            .current_dir(&site.folder)
            .args(["-c", &script])
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{words}: {output:?}");
    }
}

/// Seeded, and with `LMSREC_CASES` cases.
pub fn runner(cases: usize) -> proptest::test_runner::TestRunner {
    let (cases, seed) = (
        crate::programs::amount("LMSREC_CASES", cases) as u32,
        proptest::test_runner::RngSeed::Fixed(1),
    );
    proptest::test_runner::TestRunner::new(ProptestConfig {
        cases,
        rng_seed: seed,
        failure_persistence: None,
        ..Default::default()
    })
}

#[test]
fn any_text_comes_back_as_it_was_written() {
    let site = Site::new();
    let cells =
        ("[a-z=+@0-9,;\"'é课 -]{0,12}", "[\\PC\n]{0,30}", prop::sample::select(&b",;\t"[..]));
    let result = runner(200).run(&cells, |(id, title, delimiter)| {
        let (id, title) = (format!("<{id}>"), format!("<{title}>"));
        let mut file = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        [["course", "title"], [&id, &title]].iter().for_each(|row| file.write_record(row).unwrap());
        site.import(file.into_inner().unwrap()).unwrap();
        let stored = format!(
            "SELECT title FROM courses, course_ids ON key = course WHERE id = '{}'",
            id.replace('\'', "''")
        );
        prop_assert_eq!(site.query(&stored), [title]);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn a_damaged_file_of_any_format_is_read_or_refused() {
    let table: Table =
        CLEAN[1].lines().map(|line| line.split(',').map(String::from).collect()).collect();
    let mut files: Vec<Vec<u8>> = spellings(&table).into_iter().map(|own| own.0).collect();
    files.extend(
        crate::formats::samples()
            .iter()
            .cycle()
            .take(files.len())
            .map(|text| text.clone().into_bytes()),
    );
    const PIECES: [&str; 16] = [
        "\"",
        ",",
        ";",
        "\n",
        ":",
        "-",
        "'",
        "{",
        "]",
        "9999999999999999999",
        "1e999",
        "null",
        "é",
        "年",
        " pm",
        "\0",
    ];
    let damage =
        (any::<prop::sample::Index>(), 0..12_usize, prop::sample::select(&PIECES[..]), any::<u8>());
    let site = Site::new();
    let result = runner(1500).run(
        &(prop::sample::select(files), prop::collection::vec(damage, 1..5)),
        |(mut file, damage)| {
            for (place, length, piece, byte) in damage {
                let (start, byte) = (place.index(file.len() + 1), [byte]);
                let new = if byte[0] % 4 == 0 { &byte } else { piece.as_bytes() };
                file.splice(start..(start + length / 3).min(file.len()), new.iter().copied());
            }
            let skips = file.len() % 2 == 0;
            let read = site.import_with(file, json!({"skip_bad_rows": skips}));
            prop_assert!(
                read.as_ref()
                    .err()
                    .is_none_or(|error| error.status == lmsrec::Status::InvalidRecord
                        && error.message.contains("rows.csv")),
                "{read:?}"
            );
            Ok(())
        },
    );
    result.unwrap();
}
