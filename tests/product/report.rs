//! The HTML report, and `lmsrec bench`.

use crate::site::{Site, output_of};

fn page(site: &Site, options: &str) -> String {
    output_of(&mut site.command(&format!("report --output page.html{options}")));
    let html = std::fs::read_to_string(site.folder.path().join("page.html")).unwrap();
    assert!(!["<script", "src=", "<link", "url("].iter().any(|outside| html.contains(outside)));
    html.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The first row of the table under a heading, without its tags.
fn first_row(page: &str, heading: &str) -> String {
    let table = page.split_once(&format!("<h4>{heading}</h4>")).unwrap().1;
    let cells = table.split("<tr>").nth(2).unwrap().split("</tr>").next().unwrap().split('<');
    let texts = cells
        .filter_map(|cell| Some(cell.split_once('>')?.1.trim()).filter(|text| !text.is_empty()));
    texts.collect::<Vec<_>>().join("|")
}

#[test]
fn an_empty_home_says_what_to_do() {
    let page = page(&Site::new(), "");
    assert!(
        page.contains("No model has been trained yet")
            && page.contains("Import enrolments or activity")
    );
}

#[test]
fn the_report_finds_what_was_planted_and_names_nobody() {
    let site = Site::trained();
    site.import("course,title\nbig,数据结构\nsmall,Seminar").unwrap();
    site.import("concept,course,position,title\nk0,big,0,<script>\nk1,big,1,One\nk2,big,2,Two\nk3,big,3,Three\nk4,big,4,Four\nm,small,0,Hidden").unwrap();
    site.import("concept,requires\nk1,k2\nk2,k1").unwrap();
    let paths: [(usize, &[u32]); 4] =
        [(12, &[0, 1]), (8, &[0, 1, 3, 4]), (6, &[0, 1, 2, 1, 3, 4]), (4, &[0, 1, 2])];
    let mut file = String::from("learner,concept,score\nstudent-0-0,m,\n");
    for (group, (count, path)) in paths.into_iter().enumerate() {
        for (n, k) in (0..count).flat_map(|n| path.iter().map(move |k| (n, k))) {
            file += &format!("student-{group}-{n},k{k},{}\n", if *k == 3 { 0.25 } else { 0.9 });
        }
    }
    site.import(file).unwrap();
    let big = page(&site, "");
    assert!(
        big.contains("<h3>数据结构</h3>")
            && big.contains("&lt;script&gt;")
            && !big.contains("student-")
    );
    assert!(
        big.contains("ROC curve")
            && big.contains("Learning curve")
            && big.contains("Break the circles")
    );
    assert_eq!(first_row(&big, "Where they stop"), "2. One|12|40%");
    assert_eq!(
        first_row(&big, "Where they leave the planned order"),
        "2. One|most often to 4. Three|8|27%"
    );
    assert_eq!(first_row(&big, "Lowest scores"), "4. Three|14|25%");
    assert_eq!(first_row(&big, "Most rewatched"), "2. One|6|20%");
    let lists = output_of(
        &mut site.command("recommend --all --task concept --course big --top 1 --format csv"),
    );
    let firsts = ["k2", "k3"].map(|item| {
        lists
            .lines()
            .filter(|own| own.starts_with("student-") && own.contains(&format!(",1,{item},")))
            .count()
    });
    let (name, most) =
        if firsts[0] >= firsts[1] { ("3. Two", firsts[0]) } else { ("4. Three", firsts[1]) };
    assert!(
        first_row(&big, "What they are being pointed to").starts_with(&format!("{name}|{most}|"))
    );
    // Four learners stopped there.
    assert!(
        !big.split_once("Where they stop")
            .unwrap()
            .1
            .split_once("</table>")
            .unwrap()
            .0
            .contains("3. Two")
    );
    let small = page(&site, " --course small");
    assert!(small.contains("Fewer than 5 learners have activity") && !small.contains("Hidden"));
}

#[test]
fn a_benchmark_times_every_feature_and_changes_nothing() {
    let site = Site::trained();
    let (files, change) = (site.files().len(), site.engine.status().unwrap().change);
    let timings = output_of(&mut site.command("bench"));
    for feature in ["all lists", "one list", "similar", "review", "record 256", "report", "erase"] {
        assert!(timings.lines().any(|line| line.starts_with(feature)), "{timings}");
    }
    // But for its lock.
    assert_eq!((site.files().len(), site.engine.status().unwrap().change), (files + 1, change));
}
