use domain::link::Platform;
use domain::panel::{Ending, Panel};
use domain::question::Question;
use serde_json::json;
use services::Result;
use services::recruiting::links;
use services::recruiting::links::{EntryLink, LinkRequest};

use super::Context;
use super::terminal::{note, one_of, read_secret, table};

#[derive(clap::Args)]
pub struct Args {
    name: String,
    #[arg(long, default_value = "direct", value_parser = one_of(Platform::ALL))]
    platform: Platform,
    /// Serve only this question [default: all, the oldest tasks first]
    #[arg(long, value_parser = one_of(Question::ALL))]
    question: Option<Question>,
    /// Make a personal link for this one person
    #[arg(long, value_name = "NAME")]
    invite: Option<String>,
    /// The query parameter that holds the worker's id [default: the platform's usual one]
    #[arg(long, value_name = "NAME", help_heading = "Panels")]
    id_parameter: Option<String>,
    /// The platform's completion code. Repeat it as ENDING=CODE for no_work, no_consent, failed_check
    /// or failed_attention
    #[arg(long, value_name = "[ENDING=]CODE", help_heading = "Panels")]
    code: Vec<String>,
    /// Where to send workers at the end, with {worker} and {code} filled in. Repeat it like --code
    #[arg(long, value_name = "[ENDING=]URL", help_heading = "Panels")]
    redirect: Vec<String>,
    /// Grant SONA credit from this server. Its server-side completion URL is read from SONA_CREDIT_URL
    /// or standard input
    #[arg(long, help_heading = "Panels")]
    credit: bool,
    #[command(flatten)]
    other_action: OtherAction,
}

#[derive(clap::Args)]
#[group(multiple = false, conflicts_with_all = ["platform", "question", "invite", "id_parameter", "code", "redirect", "credit"])]
#[command(next_help_heading = "Instead")]
struct OtherAction {
    /// Print your own link, which walks through the worker's pages and stores nothing
    #[arg(long)]
    preview: bool,
    /// List the study's links
    #[arg(long)]
    list: bool,
    /// Let nobody new in through the link with this key
    #[arg(long, value_name = "KEY")]
    revoke: Option<String>,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    if args.other_action.preview {
        let url = links::public_url(app).await? + &links::preview_path(&study);
        note("Keep this link from workers: it gives away the comprehension check's answers.");
        return context.report(&json!({ "url": url, "key": study.preview_key }), || {
            url.clone()
        });
    }
    if args.other_action.list {
        let all = links::list(app, &study).await?;
        return context.report(&all, || {
            table(["platform", "for", "state", "url"], all.iter().map(row))
        });
    }
    if let Some(key) = &args.other_action.revoke {
        let link = links::revoke(app, &context.actor, &study, key).await?;
        return context.report(&link, || "Revoked. People in mid-batch can finish.".into());
    }

    let request = LinkRequest {
        invitee: args.invite,
        panel: Panel {
            id_parameter: args.id_parameter,
            codes: args.code.iter().map(|given| by_ending(given)).collect(),
            redirects: args.redirect.iter().map(|given| by_ending(given)).collect(),
        },
        credit_url: args
            .credit
            .then(|| read_secret("SONA_CREDIT_URL", "SONA's server-side completion URL"))
            .transpose()?,
        ..LinkRequest::new(args.platform, args.question)
    };
    let link = links::entry(app, &context.actor, &study, &request).await?;
    note(&link.advice());
    context.report(&link, || link.url.clone())
}

fn by_ending(given: &str) -> (Ending, String) {
    let named = given
        .split_once('=')
        .and_then(|(ending, value)| Some((ending.replace('-', "_").parse().ok()?, value)));
    let (ending, value) = named.unwrap_or((Ending::Completed, given));
    (ending, value.to_owned())
}

fn row(link: &EntryLink) -> [String; 4] {
    let audience = link.invitee.as_deref().unwrap_or("anyone");
    let question = link
        .question
        .map(|question| format!(", {question} only"))
        .unwrap_or_default();
    [
        link.platform.to_string(),
        format!("{audience}{question}"),
        if link.revoked { "revoked" } else { "in force" }.into(),
        link.url.clone(),
    ]
}
