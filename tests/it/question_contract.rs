//! What every kind of question must keep to. A new kind is tested here without a change.

use std::collections::{BTreeMap, BTreeSet};

use domain::question::Question;
use serde_json::{Value, json};

use crate::leads::client::Client;
use crate::support::{Project, Server, Worker};

const IMAGES: usize = 14;
const TASKS: usize = 8;

/// The study "s" with tasks of one question. Only five of its images have a category so far.
struct Study {
    /// Dropped first, so that it does not outlive its database.
    server: Server,
    project: Project,
}

/// A task as a worker saw it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Seen {
    prompt: String,
    images: Vec<String>,
    labels: Vec<String>,
}

impl Study {
    fn new(question: Question, flags: &str) -> Self {
        let project = Project::with_study(IMAGES, flags);
        categorise(&project, 5);
        if question.spec().needs_model {
            project.write("answers.csv", made_up_answers(question));
            project.run(&format!(
                "import s {} answers.csv --judges 9",
                question.spec().file.name
            ));
        } else {
            project.run(&format!(
                "sample s --question {question} --count {TASKS} --judges 9"
            ));
        }
        let server = project.serve("--no-rate-limit");
        Self { server, project }
    }

    /// A new worker chooses each task's last option.
    async fn work(&self, study: &str, name: &str) -> Vec<Seen> {
        let link = self.project.json(&format!("link {study}"));
        let worker = Worker::arrive(&self.server, link["key"].as_str().unwrap(), name).await;
        let names = self.image_names().await;
        let mut seen = Vec::new();
        for task in worker.tasks() {
            let options = task["options"].as_array().unwrap();
            let choice = options
                .last()
                .map_or("typed".into(), |option| text(&option["id"]));
            assert_eq!(worker.answer(&task, &choice, 0).await, 200);
            let urls = task["images"].as_array().unwrap();
            seen.push(Seen {
                prompt: text(&task["prompt"]),
                images: urls.iter().map(|url| names[&text(url)].clone()).collect(),
                labels: options
                    .iter()
                    .map(|option| text(&option["label"]))
                    .collect(),
            });
        }
        seen
    }

    async fn image_names(&self) -> BTreeMap<String, String> {
        let images: Vec<(String, String)> =
            self.project.rows("SELECT display, name FROM images").await;
        images
            .into_iter()
            .map(|(hash, name)| (domain::image::url(&hash), name))
            .collect()
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn categorise(project: &Project, images: usize) {
    let rows = String::from_iter((0..images).map(|n| format!("img{n:03}.png,boot\n")));
    project.write("categories.csv", format!("image,category\n{rows}"));
    project.run("import s categories categories.csv");
}

/// Half of the pairs have the later image on the left.
fn made_up_answers(question: Question) -> String {
    let file = &question.spec().file;
    let row = |n: usize| {
        let cell = |&column: &&str| match (
            column,
            file.words.iter().find(|words| words.column == column),
        ) {
            (_, Some(words)) => words.allowed[0].to_owned(),
            ("left" | "image", _) => format!("img{:03}.png", n + n % 2),
            ("right", _) => format!("img{:03}.png", n + 1 - n % 2),
            _ => format!("{column} {n}"),
        };
        Vec::from_iter(file.columns.iter().map(cell)).join(",") + "\n"
    };
    file.columns.join(",") + "\n" + &String::from_iter((0..TASKS).map(row))
}

/// Without what may differ from one showing to the next.
fn content(seen: &[Seen]) -> BTreeSet<Seen> {
    let unordered = |mut task: Seen| {
        if task.images.len() == 2 {
            task.images.sort();
        }
        task.labels.sort();
        task
    };
    seen.iter().cloned().map(unordered).collect()
}

#[tokio::test]
async fn what_was_shown_is_frozen_once_answered() {
    for &question in Question::ALL {
        let study = Study::new(question, "");
        let first = content(&study.work("s", "first").await);
        assert_eq!(first.len(), TASKS, "{question}");

        study.project.run("attribute add s pointy --new-version");
        categorise(&study.project, IMAGES);
        assert_eq!(
            content(&study.work("s", "second").await),
            first,
            "{question}"
        );

        let withdrawn = &first.first().unwrap().images[0];
        study.project.run(&format!("image withdraw s {withdrawn}"));
        let without_it = first
            .iter()
            .filter(|task| !task.images.contains(withdrawn))
            .cloned()
            .collect();
        assert_eq!(
            content(&study.work("s", "third").await),
            without_it,
            "{question}"
        );

        study.project.run(&format!("image restore s {withdrawn}"));
        assert_eq!(
            content(&study.work("s", "fourth").await),
            first,
            "{question}"
        );
        study.project.run("check");
    }
}

#[tokio::test]
async fn a_clone_asks_the_same_tasks_of_as_many_judges() {
    for &question in Question::ALL {
        let study = Study::new(question, "");
        let lead = Client::administrator(&study.project, &study.server);
        lead.ok(
            "POST /studies/s/clones",
            json!({ "name": "t", "tasks": true }),
        )
        .await;
        let [original, clone] = [study.work("s", "w").await, study.work("t", "w").await];
        assert_eq!(content(&clone), content(&original), "{question}");

        let settings = "SELECT string_agg(ROW(judges, options, detail)::text, ';' ORDER BY id) FROM tasks GROUP BY study_id";
        let settings: Vec<String> = study.project.rows(settings).await;
        assert_eq!(settings[0], settings[1], "{question}");
    }
}

#[tokio::test]
async fn the_order_shown_is_recorded_and_exported() {
    const SHOWN: &str = "
        SELECT ARRAY(SELECT name FROM images, array_position(shown, id) AS n WHERE n > 0 ORDER BY n), coalesce(a.option_place, -1)
        FROM answers a JOIN tasks t ON t.id = a.task_id LEFT JOIN montages m ON m.task_id = t.id,
             array_cat(CASE WHEN a.swapped THEN ARRAY[right_image, left_image] ELSE ARRAY[left_image, right_image] END, m.images) AS shown
        WHERE a.assignment_id IS NOT NULL ORDER BY a.id";
    for &question in Question::ALL {
        let (study, file) = (Study::new(question, ""), &question.spec().file);
        let mut seen = Vec::new();
        for worker in ["a", "b", "c", "d"] {
            seen.extend(study.work("s", worker).await);
        }
        let recorded: Vec<(Vec<String>, i32)> = study.project.rows(SHOWN).await;
        let shown = seen
            .iter()
            .map(|task| (task.images.clone(), task.labels.len() as i32 - 1));
        assert_eq!(recorded, Vec::from_iter(shown), "{question}");

        if !file.columns.contains(&"right") {
            continue;
        }
        study.project.run("export s --out out");
        let mut table =
            csv::Reader::from_path(study.project.path(format!("out/{}.csv", file.name))).unwrap();
        let rows = table
            .deserialize::<BTreeMap<String, String>>()
            .map(Result::unwrap);
        let exported = rows
            .filter(|row| !row["shown_swapped"].is_empty())
            .map(|row| {
                let mut images = vec![row["left"].clone(), row["right"].clone()];
                images.rotate_left((row["shown_swapped"] == "yes").into());
                (
                    images,
                    file.order_column.map(|column| row[&row[column]].clone()),
                )
            });
        let shown = seen.iter().map(|task| {
            (
                task.images.clone(),
                file.order_column.map(|_| task.labels[0].clone()),
            )
        });
        let [mut exported, mut shown] = [Vec::from_iter(exported), Vec::from_iter(shown)];
        exported.sort();
        shown.sort();
        assert_eq!(exported, shown, "{question}");
        // Every task has two layouts, so the file must tell more kinds of showing apart than there are tasks.
        assert!(BTreeSet::from_iter(exported).len() > TASKS, "{question}");
    }
}

#[tokio::test]
async fn a_repeat_has_the_other_layout() {
    for &question in Question::ALL {
        if !question.spec().file.columns.contains(&"right")
            || question.spec().options == domain::question::Options::Typed
        {
            continue;
        }
        let study = Study::new(question, "--batch 1 --repeats 1");
        let mut earlier = Vec::new();
        for _ in 0..TASKS {
            for task in study.work("s", "w").await {
                assert!(!earlier.contains(&task), "{question}: {task:?}");
                earlier.push(task);
            }
        }
        assert_eq!(
            (earlier.len(), content(&earlier).len()),
            (2 * TASKS - 1, TASKS),
            "{question}"
        );
    }
}
