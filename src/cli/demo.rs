//! The main job from start to end, on drawn shoes and with a simulated crowd.

use std::collections::HashMap;

use domain::link::Platform;
use domain::question::Question;
use domain::study::Study;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use services::accounts::leads;
use services::models::training::{Evaluate, Options, Train};
use services::operations::demo;
use services::recruiting::links;
use services::recruiting::links::LinkRequest;
use services::results::agreement;
use services::{App, Error, Result, crowd, jobs};
use simulation::crowd::{Appearance, Mix};
use vision::FeatureKind;

use super::simulate::{self, Plan, Route, WorkerApi};
use super::terminal::note;
use super::{Context, running, serve};
use crate::web::lead::study_path;

const WORKERS: usize = 60;

pub async fn run(args: serve::Args, context: &Context) -> Result<()> {
    // The port is taken first, so that a clash is reported before any work.
    let (server, url) = serve::prepare(args, context).await?;
    let (app, actor) = (context.app().await?, &context.actor);
    note("Setting up a study of drawn shoes…");
    let study = demo::study(app, actor).await?;
    if jobs::newest::<Evaluate>(app, &study).await?.is_none() {
        collect(context, &study).await?;
        let options = Options {
            features: vec![FeatureKind::Gist],
            ..Options::default()
        };
        running::run(context, &study, &Train(options.clone())).await?;
        running::run(
            context,
            &study,
            &Evaluate {
                options,
                folds: None,
            },
        )
        .await?;
    }
    demo::add_visitor_work(app, actor, &study).await?;

    let figures = agreement::measure(app, &study, Question::Prominence)
        .await?
        .figures;
    let link = links::entry(
        app,
        actor,
        &study,
        &LinkRequest::new(Platform::Direct, Some(Question::Prominence)),
    )
    .await?;
    let worker_link = format!("{}?worker=visitor", link.url);
    let sign_in = leads::link(app, actor, &leads::find(app, None).await?).await?;
    let dashboard = format!("{}?next={}", sign_in.url, study_path(&study));
    let announcement = json!({
        "url": url, "study": study.name, "crowd": "simulated",
        "dashboard": dashboard, "worker_link": worker_link,
    });
    context.report(&announcement, || {
        let three_agree = figures.observed.at_least.get(&3).copied().flatten().unwrap_or(0.0);
        format!(
            "The study \"{name}\" is ready, with a trained model. Its shoes are drawn and its crowd is simulated.\n\
             {} votes on {} pairs: 3 or more of 7 agree on {:.0}%, with {:.1} distinct attributes a pair (the paper: 77%, 3.8).\n\n\
             Dashboard:      {dashboard}\n\
             Vote yourself:  {worker_link}\n\n\
             In another terminal, try `prominent evaluate {name}`, `prominent workers {name}` or `prominent export {name}`.\n\
             Ctrl-C stops the server.",
            figures.votes,
            figures.pairs,
            100.0 * three_agree,
            figures.observed.mean_distinct.unwrap_or(0.0),
            name = study.name,
        )
    })?;
    server.run().await
}

async fn collect(context: &Context, study: &Study) -> Result<()> {
    let (app, actor) = (context.app().await?, &context.actor);
    note("Collecting answers from a simulated crowd…");
    demo::add_crowd_work(app, actor, study).await?;
    let key = links::entry(app, actor, study, &LinkRequest::new(Platform::Direct, None))
        .await?
        .key;
    let api = InProcess {
        app,
        key,
        appearances: demo::appearances(app, study).await?,
    };
    // One of each kind of bad worker, for the visitor to find among the flags.
    let one = 1.0 / WORKERS as f64;
    let mix = Mix {
        random_clickers: one,
        straight_liners: one,
        drop_outs: 0.0,
    };
    simulate::work(
        &api,
        &Plan {
            workers: WORKERS,
            mix,
            ..Plan::default()
        },
    )
    .await?;
    Ok(())
}

/// Calls the workers' services directly, so that the server opens only once the demo is built.
struct InProcess<'a> {
    app: &'a App,
    key: String,
    appearances: HashMap<String, Appearance>,
}

impl WorkerApi for InProcess<'_> {
    async fn call(&self, route: Route, token: &str, body: Value) -> Result<Value> {
        let app = self.app;
        Ok(match route {
            Route::Start => json!(crowd::start(app, &self.key, &parsed(body)?, &[]).await?),
            Route::Current => json!(crowd::current(app, token).await?),
            Route::Consent => json!(crowd::consent(app, token, &parsed(body)?).await?),
            Route::Practice => json!(crowd::practise(app, token, &parsed(body)?).await?),
            Route::Answer => json!(crowd::answer(app, token, &parsed(body)?).await?),
            Route::Finish => json!(crowd::finish(app, token, "").await?),
        })
    }

    async fn appearance(&self, image_url: &str) -> Result<Appearance> {
        self.appearances.get(image_url).cloned().ok_or_else(|| {
            Error::conflict("Other images were added to the unfinished demo study. Run the demo with another --data-dir.")
        })
    }
}

fn parsed<T: DeserializeOwned>(body: Value) -> Result<T> {
    serde_json::from_value(body).map_err(|error| Error::internal(error.to_string()))
}
