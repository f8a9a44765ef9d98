use domain::money::decimal;
use domain::text::counted;
use services::recruiting::prolific::{Payment, PlatformCall, Status};

use crate::cli::terminal::table;

pub fn status(status: &Status) -> String {
    let Status {
        title,
        reward,
        minutes,
        cost,
        committed,
        budget,
        paid,
        ..
    } = status;
    let mut lines = vec![
        format!("{title:?} on Prolific: {}", status.status),
        format!(
            "{} at {reward} for {minutes} min, which cost {cost} with fees and tax",
            counted(status.places, "place")
        ),
        format!(
            "Committed {committed} of a budget of {budget}; paid out {paid}; {} still to pay",
            counted(status.owed, "participant")
        ),
    ];
    let submissions: Vec<String> = status
        .submissions
        .iter()
        .map(|(state, count)| format!("{count} {}", state.as_str().replace('_', " ")))
        .collect();
    lines.extend(
        (!submissions.is_empty()).then(|| format!("Submissions: {}", submissions.join(", "))),
    );
    lines.extend(
        status
            .median_seconds
            .map(|seconds| format!("Median time: {seconds} s")),
    );
    lines.extend(
        status
            .warnings
            .iter()
            .map(|warning| format!("\nWarning: {warning}")),
    );
    if !status.mismatches.is_empty() {
        let rows = status
            .mismatches
            .iter()
            .map(|mismatch| [mismatch.participant.clone(), mismatch.message.clone()]);
        lines.push(format!("\n{}", table(["participant", "mismatch"], rows)));
    }
    lines.join("\n")
}

pub fn ledger(ledger: &[Payment]) -> String {
    let rows = ledger.iter().map(|p| {
        let what = format!("{} {}", p.kind, p.reason);
        [
            p.participant.clone(),
            what,
            decimal(p.amount),
            p.currency.clone(),
            p.state.to_string(),
            p.batch.clone().unwrap_or_default(),
        ]
    });
    table(
        ["participant", "for", "amount", "currency", "state", "batch"],
        rows,
    )
}

pub fn calls(calls: &[PlatformCall]) -> String {
    let rows = calls.iter().map(|call| {
        let result = call.result.clone().unwrap_or("no reply recorded".into());
        [
            call.at.format("%Y-%m-%d %H:%M:%S").to_string(),
            call.action.clone(),
            result,
        ]
    });
    table(["time (UTC)", "call", "result"], rows)
}
