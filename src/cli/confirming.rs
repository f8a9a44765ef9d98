//! Showing what a command will destroy before it does.

use std::io::IsTerminal;

use services::changes::{Confirmation, Removal};
use services::{Error, Result};

use super::{Context, terminal};

#[derive(clap::Args)]
pub struct Flags {
    /// Go ahead without asking
    #[arg(long)]
    yes: bool,
    /// Show what would go, and change nothing
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

/// What happens without `--yes` where there is no terminal to ask at.
#[derive(PartialEq)]
pub enum Unasked {
    Refuse,
    /// For a change that can take no answer with it.
    GoAhead,
}

impl Flags {
    pub async fn run(
        &self,
        context: &Context,
        unasked: Unasked,
        change: impl AsyncFn(&Confirmation) -> Result<Removal>,
    ) -> Result<()> {
        let can_ask = std::io::stdin().is_terminal();
        let mut confirmation = Confirmation {
            dry_run: self.dry_run,
            seen: None,
        };
        if !self.yes && !self.dry_run && (can_ask || unasked == Unasked::Refuse) {
            let plan = change(&Confirmation {
                dry_run: true,
                seen: None,
            })
            .await?;
            if !can_ask {
                return Err(Error::invalid(format!(
                    "{}\nNothing was changed. Add --yes to go ahead.",
                    text(&plan)
                )));
            }
            if !terminal::ask(&format!("{}\nType yes to go ahead.", text(&plan)))?
                .eq_ignore_ascii_case("yes")
            {
                return Err(Error::invalid("Nothing was changed."));
            }
            confirmation.seen = Some(plan.fingerprint);
        }
        let removal = change(&confirmation).await?;
        let ending = if removal.dry_run {
            "\nThis was a dry run: nothing was changed."
        } else {
            ""
        };
        context.report(&removal, || text(&removal) + ending)
    }
}

fn text(removal: &Removal) -> String {
    [std::slice::from_ref(&removal.summary), &removal.notes]
        .concat()
        .join("\n")
}
