//! A large study's pages may show kept figures, and say so. Nothing else does.

use prominent::services::{progress, studies};
use prominent::store::Db;
use prominent::store::sql::sql;

use crate::support::{Project, Worker};

#[tokio::test]
async fn kept_figures_are_dated_and_go_with_a_leads_change() {
    let project = Project::with_study(80, "");
    project.run("sample s --count 3000");
    let (server, key) = (project.serve(""), project.link_key());
    let app = project.app().await;
    let study = studies::find(&app, "s").await.unwrap();
    let answered = async |app: &_| progress::progress(app, &study).await.unwrap().answered();

    // A lock makes the first count slow, which keeps it and puts its renewal off.
    let db = Db::new(&project.database_url()).unwrap();
    let mut blocker = db.begin().await.unwrap();
    sql("LOCK TABLE places")
        .execute(&mut blocker)
        .await
        .unwrap();
    let first = app.for_page();
    let release = async {
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        blocker.commit().await.unwrap();
    };
    assert_eq!(tokio::join!(answered(&first), release).0, 0);
    assert_eq!(first.figures_as_of(), None);

    Worker::arrive(&server, &key, "ann")
        .await
        .answer_all("tall")
        .await;
    let second = app.for_page();
    assert_eq!((answered(&second).await, answered(&app).await), (0, 20));
    assert!(second.figures_as_of().is_some());

    project.run("study pause s");
    let third = app.for_page();
    assert_eq!((answered(&third).await, third.figures_as_of()), (20, None));
}
