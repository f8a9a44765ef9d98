//! Each kind of question through the one mechanism.

use serde_json::json;

use crate::support::{Project, Worker};

#[tokio::test]
async fn a_comparison_is_stored_as_if_the_sides_had_never_been_swapped() {
    let project = Project::with_study(12, "--batch 40 --noun shoe");
    project.run("sample s --question comparison --count 40 --attribute Tall --attribute shiny");
    let server = project.serve("");
    let worker = Worker::arrive(&server, &project.link_key(), "w").await;
    let tasks = worker.tasks();
    assert_eq!(tasks[0]["prompt"], "Which shoe is more “shiny”?");
    assert_eq!(
        tasks
            .chunk_by(|a, b| a["prompt"] == b["prompt"])
            .map(<[_]>::len)
            .collect::<Vec<_>>(),
        [20, 20]
    );
    for task in &tasks {
        let left_wins = task["images"][0].as_str() > task["images"][1].as_str();
        assert_eq!(
            worker
                .answer(task, if left_wins { "left" } else { "right" }, 0)
                .await,
            200
        );
    }
    let faithful = "counted_answers a JOIN tasks t ON t.id = task_id JOIN images l ON l.id = left_image
        JOIN images r ON r.id = right_image WHERE (a.value = 'left') = (l.display > r.display COLLATE \"C\")";
    assert_eq!(project.count(faithful).await, 40);
    assert!(project.count("answers WHERE swapped").await > 0);
}

#[tokio::test]
async fn one_link_serves_every_question_a_batch_at_a_time_with_its_own_judges() {
    let project = Project::with_study(12, "");
    project
        .rows::<i64>("UPDATE images SET category = 'boot' RETURNING id")
        .await;
    let kinds = [
        ("presence", 1, 2, 5),
        ("dominance", 9, 4, 6),
        ("discovery", 2, 0, 3),
        ("comparison", 2, 3, 5),
        ("prominence", 2, 10, 7),
    ];
    for (question, ..) in kinds {
        project.run(&format!("sample s --question {question} --count 2"));
    }
    let (server, key) = (project.serve(""), project.link_key());
    for (question, images, options, _) in kinds {
        let worker = Worker::arrive(&server, &key, "w").await;
        assert_eq!(worker.tasks().len(), 2);
        for task in worker.tasks() {
            let sizes = ["images", "options"].map(|field| task[field].as_array().unwrap().len());
            assert_eq!(
                (&task["question"], sizes),
                (&json!(question), [images, options])
            );
            assert_eq!(
                worker
                    .answer(
                        &task,
                        task["options"][0]["id"].as_str().unwrap_or("=heel <b>"),
                        0
                    )
                    .await,
                200
            );
        }
    }
    let progress = project.json("study show s")["progress"].clone();
    for (question, _, _, judges) in kinds {
        let row = progress
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["question"] == question)
            .unwrap();
        assert_eq!(
            (&row["answered"], &row["free"]),
            (&json!(2), &json!(2 * (judges - 1)))
        );
    }

    let only = project.json("link s --question discovery");
    let worker = Worker::arrive(&server, only["key"].as_str().unwrap(), "other").await;
    assert_eq!(worker.tasks()[0]["question"], "discovery");
    for refused in ["  ", "a\0b", &"long ".repeat(50)] {
        assert_eq!(worker.answer(&worker.tasks()[0], refused, 0).await, 422);
    }
}

#[test]
fn a_study_can_begin_with_no_vocabulary() {
    let project = Project::new();
    project.write_images("images", 6);
    project.run("study create s --images images --folds 1");
    project.refuses("sample s --count 3", "discovery question");
    project.run("sample s --count 3 --question discovery");
    project.run("attribute add s tall 'shiny | Catches the light'");
    assert_eq!(project.json("sample s --count 3")["added"], 3);
}
