//! Reading CSV files.

use lmsrec::{Kind, Status};

use crate::site::{Site, output_of};

#[test]
fn ways_of_saving_a_file_give_the_same_records() {
    let site = Site::new();
    site.import("learner,course,time\n007,\"a,b\",1738315800\n7,c,\n").unwrap();
    for file in [
        "\u{feff}learner,course,time\r\n007,\"a,b\",1738315800000\r\n7,c,\r\n",
        "\n Time , COURSE,Learner,\n2025-01-31 09:30:00,\"a,b\", 007 ,\n,,,\n,c,7,",
        "learner,email,course,time,action\n007,x,\"a,b\",2025-01-31T09:30Z,Enrol\n7,y,c,,",
    ] {
        let written = site.import(file).unwrap().written;
        assert_eq!((written.events, written.duplicates), (0, 2), "{file}");
    }
    assert_eq!(site.query("SELECT id FROM learner_ids ORDER BY id"), ["007", "7"]);
}

#[test]
fn a_bad_row_is_named_by_file_line_and_column() {
    let site = Site::new();
    let long = format!("learner,course\na,{}", "x".repeat(1025));
    for (file, words) in [
        ("learner,course,time\na,b,1\na,c,soon", "line 3: column `time`: `soon` is not a time"),
        ("learner,course,time\r\na,b,1\r\n\r\na,c,soon\r\n", "line 4: column `time`"),
        ("learner,course,time\n\n\na,c,soon", "line 4: column `time`"),
        ("learner,course,time\na,b,1738315800000000000", "line 2: column `time`"),
        (
            "learner,course,action\na,b,drop",
            "column `action`: `drop` is not one of enrol, complete, end, withdraw",
        ),
        ("learner,course,score\na,b,85", "line 2: column `score`: 85 is not between 0 and 1"),
        ("learner,concept,seconds\na,b,NaN", "column `seconds`"),
        ("learner,concept,pauses\na,b,-1", "column `pauses`"),
        ("learner,concept,resource\na,b,c", "either this or `resource`"),
        ("learner,course\n,b", "line 2: column `learner`: is empty"),
        ("course,title\na,\"x\ny\"\nb,Art, Modern", "line 4: column 3: the row has 3 cells"),
        ("learner,course,time\na,b", "line 2: column 3: the row has 2 cells"),
        ("learner,course\na,\"b\nc,d\n", "line 2: column"),
        ("course,title\na,\"Art\nb,Law\n", "line 2: column 2: a quote is never closed"),
        (&long, "longer than 1024 bytes"),
        ("learner,course\n1.23457E+11,b", "rounded by a spreadsheet"),
        ("who,course\na,b", "line 1: the header `who,course` is not one that lmsrec knows"),
        ("learner,course,course\na,b,c", "`course` twice"),
        ("", "the file is empty"),
        ("course,time,action\na,1,enrol", "lacks the column `learner`"),
        (
            "course,closes\na,45688\nb,1738315800",
            "column `closes`: looks like a spreadsheet's day number",
        ),
    ] {
        let error = site.import(file).unwrap_err();
        assert_eq!(error.status, Status::InvalidRecord);
        assert!(error.message.contains("rows.csv") && error.message.contains(words), "{error}");
    }
    let error = site.import(b"course,title\na,Caf\xe9").unwrap_err();
    assert!(error.message.contains("line 2: column 2: is not UTF-8"), "{error}");
    assert_eq!(site.engine.status().unwrap().change, 0);
}

#[test]
fn an_ambiguous_header_needs_a_kind() {
    let site = Site::new();
    let file = "learner,course,title\nann,maths,Mathematics";
    let error = site.import(file).unwrap_err();
    assert!(
        error.message.ends_with("--kind that the file holds enrolments or courses or learners"),
        "{error}"
    );
    let import = |kind: Kind| site.import_with(file, serde_json::json!({"kind": kind}));
    let summary = import(Kind::Enrolments).unwrap();
    assert_eq!(
        (summary.written.events, &summary.files[0].ignored_columns[..]),
        (1, &["title".into()][..])
    );
    assert!(import(Kind::Teachers).unwrap_err().message.contains("lacks the column `teacher`"));
}

#[test]
fn standard_input_is_read_and_a_dry_run_makes_no_home() {
    let site = Site::new();
    let import = |arguments| {
        let file = std::fs::File::open(site.file("rows", "user;course\nann;maths\n")).unwrap();
        output_of(site.command(arguments).stdin(file))
    };
    assert!(import("import - --dry-run --home new --format json").contains("\"stored\": 1"));
    assert!(!site.folder.path().join("new").exists());
    import("import -");
    assert_eq!(site.query("SELECT id FROM learner_ids"), ["ann"]);
}

#[test]
fn a_large_file_in_any_order_counts_its_repeats() {
    let site = Site::new();
    let rows =
        |count| String::from_iter((0..count).map(|n| format!("l{},k{}\n", n * 7 % 1000, n % 3)));
    let import = |count| site.import(format!("learner,concept\n{}", rows(count))).unwrap().written;
    let [first, again, longer] = [20_001, 20_001, 30_000].map(import);
    assert_eq!([first.events, again.events, longer.events], [20_001, 0, 9999]);
    assert_eq!([first.change, again.change, longer.change], [1, 1, 2]);
    assert_eq!(
        site.query("SELECT count(*), count(DISTINCT arrival), count(time) FROM activity"),
        ["30000 30000 0"]
    );
}
