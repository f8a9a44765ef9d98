use super::VOTES;
use crate::support::{Project, Worker};

#[tokio::test]
async fn a_replaced_image_keeps_its_tasks_and_loses_the_old_pictures_numbers() {
    let project = Project::with_study(2, "");
    project.run("sample s --count 1");
    project.import_scores(2);
    project.run("attribute edit s tall --examples img000.png");
    project.write_images("more", 4);
    let server = project.serve("");
    let late = Worker::arrive(&server, &project.link_key(), "late").await;
    let replace = "image replace s img000.png more/img003.png";
    project.refuses(replace, "1 task that a worker holds");
    project.lapse_leases().await;
    project.write("torn.png", "no picture");
    project.refuses(
        "image replace s img000.png torn.png",
        "torn.png cannot be used",
    );

    assert!(
        project
            .run(replace)
            .contains("removed 1 picture and 10 imported scores.")
    );
    // That answer would be about the old picture.
    assert_eq!(late.answer(&late.tasks()[0], "tall", 0).await, 404);
    let worker = Worker::arrive(&server, &project.link_key(), "w").await;
    let example = project.json("attribute list s")[7]["examples"][0]
        .as_str()
        .unwrap()
        .to_owned();
    let shows_it = |worker: &Worker| worker.tasks()[0]["images"].to_string().contains(&example);
    assert!(shows_it(&worker) && !shows_it(&late));

    worker.answer_all("tall").await;
    assert!(project.run(replace).contains("this very file already"));
    project.refuses(
        "image replace s img000.png more/img002.png",
        "1 task with answers. Withdraw it",
    );
    project.run("check");
}

#[tokio::test]
async fn images_are_deleted_all_or_none_with_their_unanswered_tasks() {
    let project = Project::with_study(6, "");
    project.import("votes", VOTES);
    project.import(
        "pairs",
        "left,right\nimg000.png,img004.png\nimg004.png,img005.png\nimg001.png,img002.png\n",
    );
    project.import(
        "categories",
        "image,category\nimg003.png,boot\nimg004.png,boot\n",
    );
    project.run("sample s --question dominance --count 1");
    project.refuses(
        "image delete s img004.png img000.png",
        "undo its import first",
    );
    project.refuses(
        "image delete s img004.png img44.png",
        "no image \"img44.png\"",
    );
    assert_eq!(project.count("images WHERE NOT withdrawn").await, 6);

    assert!(
        project
            .run("image delete s img004.png img005.png img004.png")
            .contains("removed 2 images and 2 tasks.")
    );
    assert_eq!(
        project
            .count("montages WHERE cardinality(images) = 1")
            .await,
        1
    );
    assert_eq!(project.count("tasks WHERE NOT withdrawn").await, 4);
    assert_eq!(project.last_logged()["action"], "image.delete");
    project.run("check");
}
