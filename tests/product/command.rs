//! The `lmsrec` command.

use serde_json::Value;

use crate::site::{Site, output_of};

#[test]
fn the_demo_says_that_it_is_synthetic_and_prints_lists() {
    let output = output_of(&mut Site::new().command("demo"));
    assert!(output.starts_with("A synthetic campus"));
    assert!(
        output.contains("Programming Basics, Data Structures, Algorithms. Next:\n  1. Databases"),
        "{output}"
    );
    assert!(output.contains("has studied, in Data Structures,") && output.contains("(Video: "));
}

#[test]
fn each_format_gives_the_same_list() {
    let site = Site::with_campus();
    site.file("titles.csv", "course,title\nc03,\"Art, \x1b[2J\"");
    assert_eq!(output_of(&mut site.command("import titles.csv")), "");
    output_of(&mut site.command("train --task course --model hhaocr --device cpu --seed 3 --set max_epochs=3 --set loss=softmax"));
    let list =
        |format| {
            output_of(&mut site.command(&format!(
                "recommend --task course --learner l0 --top 1 --format {format}"
            )))
        };
    let json: Value = list("json").parse().unwrap();
    let best = &json["lists"][0]["items"][0];
    assert_eq!([&json["device"], &best["item"], &best["title"]], ["cpu", "c03", "Art, \x1b[2J"]);
    assert_eq!(
        list("csv"),
        format!(
            "learner,rank,item,score,reason\nl0,1,c03,{:?},{}\n",
            best["score"].as_f64().unwrap() as f32,
            best["reason"]["text"].as_str().unwrap()
        )
    );
    assert!(list("table").contains("Art,  [2J  Often follows c02\n"));

    let status: Value = output_of(&mut site.command("status --format json")).parse().unwrap();
    assert_eq!([&status["counts"]["enrolments"], &status["models"][0]["seed"]], [1200, 3]);
    assert!(
        output_of(&mut site.command("status")).contains("Active course model: version 1, hhaocr")
    );
}

#[test]
fn an_id_never_becomes_a_formula() {
    let site = Site::trained();
    let output =
        output_of(&mut site.command("recommend --learner =1+1 --learner -1 --top 1 --format csv"));
    let learners: Vec<&str> = output.lines().filter_map(|line| line.split(',').next()).collect();
    assert_eq!(learners, ["learner", "'=1+1", "-1"]);
}

#[test]
fn a_failure_exits_non_zero_and_names_its_cause() {
    let site = Site::with_campus();
    let mut cases = vec![
        ("models rollback", "no course model yet"),
        ("recommend --all --variety 2", "`variety` must be"),
        ("similar nothing", "there is no course `nothing`"),
        ("import missing.csv", "missing.csv: No such file"),
        ("status --home elsewhere", "elsewhere: no such folder"),
        ("train --set widht=3", "unknown field `widht`"),
        ("train --set dropout=1", "`dropout` must be from 0 to 0.9"),
    ];
    if lmsrec::ops::gpu::device().is_err() {
        cases.push(("train --device cuda", "device `cuda` cannot run"));
    }
    for (arguments, words) in cases {
        let output = site.command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && output.stdout.is_empty() && message.contains(words),
            "{message}"
        );
    }
}

#[test]
fn filters_histories_and_models_work_through_the_command() {
    let site = Site::trained();
    let items = |arguments: &str| -> Vec<String> {
        let csv = output_of(&mut site.command(&format!("{arguments} --format csv")));
        let cells = |line: &str| line.split(',').step_by(2).take(2).collect::<Vec<_>>().join(":");
        csv.lines().skip(1).map(cells).collect()
    };
    assert_eq!(items("recommend --learner l0 --allow c03,c77,c10 --deny c10"), ["l0:c03"]);
    assert!(items("recommend --learner l0 --allow=").is_empty());
    assert_eq!(items("recommend --learner l0 --topic s0 --include-done").len(), 6);
    assert!(items("recommend --learner new --interest s6 --top 1")[0].starts_with("new:c6"));
    assert_eq!(items("recommend --learner l0 --review --top 1"), ["l0:c00"]);
    assert!(items("similar c41 --top 1")[0].starts_with(":c4"));
    site.import("course,requires\nc05,c04\nc04,c02").unwrap();
    assert_eq!(items("recommend --learner l0 --path-to c05"), ["l0:c04"]);
    site.file(
        "filters.csv",
        "Learner,Rule,Item\nl0,allow,c50\nl1,allow,\nl2,allow,c50\nl2,deny,c50\n",
    );
    assert_eq!(items("recommend --filters filters.csv"), ["l0:c50"]);

    site.file("guest.csv", "learner,course\nguest,c31\nguest,c32");
    output_of(&mut site.command("models export exported"));
    let without_a_home = "recommend --model-file exported --history guest.csv --top 1 --format csv";
    assert!(
        output_of(site.command(without_a_home).env_remove("LMSREC_HOME")).contains("guest,1,c33")
    );
    assert!(output_of(&mut site.command("models import exported")).contains("2 (active)"));
    let models: Value =
        output_of(&mut site.command("models rollback --format json")).parse().unwrap();
    assert_eq!([&models[0]["active"], &models[1]["active"]], [true, false]);
    assert!(output_of(&mut site.command("stale")).contains(r#""all":true"#));
}
