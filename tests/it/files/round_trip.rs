//! Export then import, in each format, over studies drawn at random.

use domain::dataset::Format;
use formats::writer::{Cell, Kind, TableWriter};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::Project;

const IMAGES: usize = 8;
const ATTRIBUTES: [&str; 4] = ["tall", "très chic", "1.50", "open, wide"];
const AWKWARD: &str =
    r#"['=+@-]{0,2}([0-9]{1,3}([.,][0-9]0)?|true|null|NA|[a-zé漢😀][ ,;"'\t\n\\a-z]{0,8}[a-z"])"#;

/// All that must survive, with each worker's answers together since their names do not.
const CONTENT: &str = "
    SELECT s.name, line FROM studies s, LATERAL (
        SELECT string_agg(answer, '|' ORDER BY answer) FROM (
            SELECT c.worker_id, concat_ws('/', t.question, l.name, r.name, a.name, c.value, w.source) AS answer
            FROM counted_answers c JOIN tasks t ON t.id = c.task_id JOIN workers w ON w.id = c.worker_id
            LEFT JOIN images l ON l.id = t.left_image LEFT JOIN images r ON r.id = t.right_image
            LEFT JOIN attributes a ON a.id = t.attribute_id WHERE c.study_id = s.id) answers GROUP BY worker_id
        UNION ALL SELECT string_agg(concat_ws('/', name, label, help, more_phrase, less_phrase), '|' ORDER BY id) FROM attributes WHERE study_id = s.id
        UNION ALL SELECT concat_ws('/', name, fold, group_name) FROM images WHERE study_id = s.id
    ) lines (line) ORDER BY line";

/// Answers by pair and worker: two choices and a typed text.
type Answers = std::collections::BTreeMap<((usize, usize), usize), (usize, usize, String)>;

fn studies() -> impl Strategy<Value = (Vec<usize>, Vec<String>, Answers)> {
    let pair = (1..IMAGES).prop_flat_map(|right| (0..right, Just(right)));
    let answers = btree_map(
        (pair, 0..9usize),
        (0..ATTRIBUTES.len(), 0..3usize, AWKWARD),
        1..60,
    );
    (
        vec(0..3usize, IMAGES),
        vec("[=-]?[a-zé][ ,;\"a-z]{0,8}[a-z]", ATTRIBUTES.len()),
        answers,
    )
}

/// Through JSON Lines, which alters no text.
fn give(project: &Project, kind: &str, columns: &str, rows: impl Iterator<Item = Vec<String>>) {
    let columns = Vec::from_iter(columns.split(',').map(|name| Kind::Text.named(name)));
    let mut table = TableWriter::new(Vec::new(), Format::JsonLines, &columns).unwrap();
    rows.for_each(|row| {
        table
            .row(&Vec::from_iter(row.iter().map(|cell| Cell::Text(cell))))
            .unwrap()
    });
    project.write("given.jsonl", table.finish().unwrap());
    project.run(&format!("import s {kind} given.jsonl"));
}

fn original(folds: &[usize], helps: &[String], answers: &Answers) -> Project {
    let project = Project::new();
    project.write_images("images", IMAGES);
    project.run("study create s --images images --folds 3");
    let image = |n: usize| format!("img{n:03}.png");
    let attributes = ATTRIBUTES
        .iter()
        .zip(helps)
        .map(|(name, help)| vec![name.to_string(), help.clone()]);
    give(&project, "attributes", "attribute,help", attributes);
    project.run("wording s tall --more 'is taller' --less 'is shorter'");
    give(
        &project,
        "folds",
        "image,fold",
        (0..IMAGES).map(|n| vec![image(n), folds[n].to_string()]),
    );
    let rows = |rest: fn(&(usize, usize, String)) -> Vec<&str>| {
        answers
            .iter()
            .map(move |(&((left, right), worker), answer)| {
                let start = [
                    image(right),
                    image(left),
                    format!("w{worker}"),
                    ["human", "model"][worker % 2].into(),
                ];
                start
                    .into_iter()
                    .chain(rest(answer).into_iter().map(String::from))
                    .collect()
            })
    };
    let start = "left,right,worker,label_source";
    give(
        &project,
        "votes",
        &format!("{start},attribute"),
        rows(|answer| vec![ATTRIBUTES[answer.0]]),
    );
    let compared = rows(|answer| vec![ATTRIBUTES[answer.0], ["left", "right", "same"][answer.1]]);
    give(
        &project,
        "comparisons",
        &format!("{start},attribute,answer"),
        compared,
    );
    give(
        &project,
        "discoveries",
        &format!("{start},text"),
        rows(|answer| vec![&answer.2]),
    );
    project
}

#[test]
fn every_format_keeps_the_answers_the_vocabulary_and_the_folds() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let config = Config {
        cases: 6,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&studies(), |(folds, helps, answers)| {
        let project = original(&folds, &helps, &answers);
        for format in Format::ALL {
            project.run(&format!("export s --out {format} --format {format}"));
            project.run(&format!("study create {format} --images images --folds 3"));
            for kind in ["attributes", "folds", "votes", "comparisons", "discoveries"] {
                project.run(&format!("import {format} {kind} {format}/{kind}.{format}"));
            }
        }
        let content: Vec<(String, String)> = runtime.block_on(project.rows(CONTENT));
        let of = |study: &str| {
            Vec::from_iter(
                content
                    .iter()
                    .filter(|row| row.0 == study)
                    .map(|row| &row.1),
            )
        };
        for (.., typed) in answers.values() {
            prop_assert!(
                of("s")
                    .iter()
                    .any(|line| line.contains(&format!("/{typed}/"))),
                "{typed:?} changed"
            );
        }
        for format in Format::ALL {
            prop_assert_eq!(of(format.as_str()), of("s"), "{}", format);
        }
        Ok(())
    });
    outcome.unwrap();
}
