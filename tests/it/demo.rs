use crate::support::{Project, Server, http};

#[tokio::test]
async fn the_demo_builds_trains_and_serves_beside_a_leads_study_and_repeats_without_change() {
    let project = Project::new();
    project.write_images("images", 2);
    project.run("study create demo --images images");
    let start = || Server::start(project.command("--json demo --bind 127.0.0.1:0"));

    let server = start();
    assert_eq!(server.announcement["study"], "demo-2");
    assert_eq!(project.json("agreement demo")["votes"], 0);
    let found = project.json("agreement demo-2");
    assert_eq!(found["votes"], 4200);
    assert!(
        (found["at_least"]["3"].as_f64().unwrap() - 0.77).abs() < 0.09,
        "{found}"
    );
    assert!(
        (found["mean_distinct"].as_f64().unwrap() - 3.8).abs() < 0.3,
        "{found}"
    );
    assert_eq!(
        project.json("model list demo-2").as_array().unwrap().len(),
        1
    );
    assert_eq!(project.count("places WHERE worker_id IS NULL").await, 280);
    let dashboard = crate::support::http()
        .get(server.announcement["dashboard"].as_str().unwrap())
        .send()
        .await
        .unwrap();
    assert_eq!(dashboard.headers()["location"], "/studies/demo-2");
    assert!(dashboard.headers().contains_key("set-cookie"));

    let link = server.announcement["worker_link"].as_str().unwrap();
    assert_eq!(http().get(link).send().await.unwrap().status(), 200);

    let stored = async || [project.count("answers").await, project.count("tasks").await];
    let before = stored().await;
    drop(server);
    assert_eq!(start().announcement["study"], "demo-2");
    assert_eq!(stored().await, before);
}
