//! A release's commands, flags, routes and JSON fields are all still there.

use std::collections::BTreeSet;

use super::replies::{Compare, differences};
use super::script::{Runner, use_stand_in};
use super::{Release, commands, routes};
use crate::support::Project;
use crate::support::prolific::StandIn;

/// What a program can rely on, and what it must supply.
#[derive(Default)]
pub struct Surface {
    pub offers: BTreeSet<String>,
    /// Each with the offer that it is a condition of.
    pub demands: BTreeSet<(String, String)>,
}

impl Surface {
    /// What would break a program that was written against `self`.
    pub fn broken_by(&self, today: &Self) -> Vec<String> {
        let gone = self
            .offers
            .difference(&today.offers)
            .map(|offer| format!("gone: {offer}"));
        let new = today
            .demands
            .difference(&self.demands)
            .filter(|(offer, _)| self.offers.contains(offer));
        gone.chain(new.map(|(offer, demand)| format!("{offer} now needs {demand}")))
            .collect()
    }
}

#[test]
fn every_command_and_flag_is_kept() {
    let today = commands::surface(&commands::help(&Project::with_private_cluster()));
    for release in Release::all() {
        let old = commands::surface(&release.json("help"));
        assert!(
            old.offers
                .contains("sample --question [default: prominence]")
        );
        release.assert_kept(&old.broken_by(&today));
    }
}

#[tokio::test]
async fn every_route_and_its_fields_are_kept() {
    let project = Project::new();
    let today = routes::surface(&routes::openapi(&project.serve("")).await);
    for release in Release::all() {
        let old = routes::surface(&release.json("openapi"));
        assert!(
            old.offers
                .contains("get /api/v1/studies/{study}/images gives 200.items[].fold: integer")
        );
        release.assert_kept(&old.broken_by(&today));
    }
}

#[tokio::test]
async fn a_program_that_ran_a_whole_study_still_does() {
    for release in Release::all() {
        let (prolific, mut project) = (
            StandIn::start(),
            release.equip(Project::with_private_cluster()),
        );
        use_stand_in(&mut project, &prolific);
        let replies = Runner::start(&project, Some(&prolific))
            .await
            .run(&release.text("make.txt"))
            .await;
        release.assert_kept(&differences(
            &release.json("made"),
            &replies,
            Compare::Shapes,
        ));
    }
}
