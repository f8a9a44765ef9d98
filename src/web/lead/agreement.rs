//! How far the judges agree, beside chance and beside the paper.

use askama::Template;
use domain::question::Question;
use services::Result;
use services::results::agreement::Report;
use services::results::browsing::QuestionChoice;
use services::results::{agreement, browsing};
use stats::agreement::{Agreement, Coefficient, Consensus};
use stats::position::PositionBias;

use super::Frame;
use crate::web::charts::{Bars, Chart, Estimate, Heat, Unit};
use crate::web::format;
use crate::web::routing::{Access, Html, Query};

/// Chen and Grauman's share of pairs on which three of seven agree, and attributes named a pair.
const PAPER: [(&str, f64, f64); 2] = [
    ("The paper’s shoes", 0.77, 3.8),
    ("The paper’s faces", 0.87, 3.3),
];
const MOST_OPTIONS_DRAWN: usize = 40;

#[derive(Template)]
#[template(path = "lead/agreement.html")]
struct AgreementPage {
    frame: Frame,
    questions: Vec<Question>,
    view: AgreementView,
}

pub async fn page(at: Access, frame: Frame, Query(choice): Query<QuestionChoice>) -> Result<Html> {
    let questions = browsing::questions(&at.app, &at.study).await?;
    let view = AgreementView::load(&at, choice.or_first_of(&questions)).await?;
    Html::of(AgreementPage {
        frame,
        questions,
        view,
    })
}

/// One question's figures, as the dashboard and the study's report both show them.
#[derive(Template)]
#[template(path = "lead/agreement_figures.html")]
pub struct AgreementView {
    pub report: Report,
    charts: Vec<Chart>,
}

impl AgreementView {
    pub async fn load(at: &Access, question: Question) -> Result<Self> {
        let report = agreement::measure(&at.app, &at.study, question).await?;
        let position = agreement::position_bias(&at.app, &at.study, question).await?;
        let mut charts = vec![consensus(&report.figures), coefficients(&report.figures)];
        if question == Question::Prominence {
            charts.extend(beside_the_paper(&report));
        }
        charts.push(frequencies(&report));
        charts.extend(confusion(&report));
        charts.extend(
            position
                .filter(|_| question.spec().shuffles_options)
                .as_ref()
                .map(position_bias),
        );
        Ok(Self { report, charts })
    }

    fn meaning(&self) -> String {
        let kappa = &self.report.figures.fleiss_kappa;
        let (Some(value), Some(low)) = (kappa.value, kappa.low) else {
            return format!(
                "Kappa cannot be given with an interval yet: {}.",
                kappa
                    .reason
                    .as_deref()
                    .unwrap_or("there are too few answers")
            );
        };
        if low <= 0.0 {
            return "So far the judges agree no more than chance can explain: kappa’s interval reaches zero. With many tasks done, that points to unclear attributes or careless work.".into();
        }
        let mut text = format!(
            "The judges agree more than chance explains. They go {:.0}% of the way from chance to perfect agreement.",
            value * 100.0
        );
        if self.report.question == Question::Prominence {
            text += " People really differ in what they notice first, so textbook labels for kappa mislead here: a simulated crowd that matches the paper’s figures for shoes scores about 0.16.";
        }
        text
    }
}

fn interval(coefficient: &Coefficient) -> String {
    match coefficient.low.zip(coefficient.high) {
        Some((low, high)) => format!(
            "{} to {}; chance is 0",
            format::decimal(low),
            format::decimal(high)
        ),
        None => "chance is 0".into(),
    }
}

fn consensus(figures: &Agreement) -> Chart {
    let shares = |consensus: &Consensus| Vec::from_iter(consensus.at_least.values().copied());
    Bars::new(
        "Tasks on which judges agree",
        "Judges who agree",
        Unit::Share,
        figures
            .observed
            .at_least
            .keys()
            .map(|n| format!("{n} or more")),
    )
    .series("This study", shares(&figures.observed))
    .mark("Chance", shares(&figures.chance.uniform))
    .mark(
        "Chance, given each answer’s share",
        shares(&figures.chance.by_shares),
    )
    .draw()
}

fn coefficients(figures: &Agreement) -> Chart {
    let estimate = |of: &Coefficient| Estimate::maybe_within(of.value, of.low, of.high);
    Bars::new("Agreement beyond chance", "Measure", Unit::Decimal, ["Fleiss’ kappa", "Krippendorff’s alpha"])
        .series("This study, with its 95% interval", [&figures.fleiss_kappa, &figures.krippendorff_alpha].map(estimate))
        .mark("Chance", [Some(0.0); 2])
        .draw()
        .note(format!(
            "1 is perfect agreement. Kappa rests on the {} with exactly {} answers, and alpha on the {} with two or more. The intervals come from resampling whole tasks.",
            format::counted(figures.fleiss_kappa.tasks, "task"),
            figures.kappa_judges,
            format::count(figures.krippendorff_alpha.tasks)
        ))
}

fn beside_the_paper(report: &Report) -> [Chart; 2] {
    let figures = &report.figures;
    let note = match (figures.kappa_judges, report.options.len()) {
        _ if report.extra_options.iter().any(|extra| extra.offered > 0) => "The paper offered only attributes, and this study has extra options too, so compare with care.".to_owned(),
        (7, 10) if figures.fleiss_kappa.tasks == figures.pairs => "The paper also had seven judges and ten attributes.".to_owned(),
        (7, 10) => "The paper’s pairs all had seven votes, and some here do not, so the figures are not yet alike in kind.".to_owned(),
        (judges, options) => format!("The paper had seven judges and ten attributes, and this study has {judges} and {options}, so compare with care."),
    };
    let draw = |title: &str, unit, of: fn(&Consensus) -> Option<f64>, paper: [f64; 2]| {
        Bars::new(
            title,
            "Votes",
            unit,
            ["This study", "Chance", PAPER[0].0, PAPER[1].0],
        )
        .series(
            title,
            [
                of(&figures.observed),
                of(&figures.chance.uniform),
                Some(paper[0]),
                Some(paper[1]),
            ],
        )
        .draw()
        .note(&note)
    };
    [
        draw(
            "Pairs on which three or more agree",
            Unit::Share,
            Consensus::three_agree,
            PAPER.map(|row| row.1),
        ),
        draw(
            "Different attributes named for a pair",
            Unit::Decimal,
            |consensus| consensus.mean_distinct,
            PAPER.map(|row| row.2),
        ),
    ]
}

fn frequencies(report: &Report) -> Chart {
    let mut options = Vec::from_iter(&report.options);
    let chance = 1.0 / options.len() as f64;
    options.sort_by_key(|option| std::cmp::Reverse(option.share.votes));
    options.truncate(MOST_OPTIONS_DRAWN);
    Bars::new(
        "How often each answer is chosen",
        "Answer",
        Unit::Share,
        options.iter().map(|option| &option.name),
    )
    .series(
        "Share of votes",
        options.iter().map(|option| option.share.vote_share),
    )
    .series(
        "Share of wins",
        options.iter().map(|option| option.share.win_share),
    )
    .mark("Chance", options.iter().map(|_| Some(chance)))
    .draw()
}

fn confusion(report: &Report) -> Option<Chart> {
    let given = &report
        .confusion
        .as_ref()
        .filter(|_| report.options.len() <= MOST_OPTIONS_DRAWN)?
        .given;
    let labels = report
        .options
        .iter()
        .map(|option| option.name.clone())
        .collect();
    let cells = given
        .iter()
        .map(|row| row.iter().copied().map(Some).collect())
        .collect();
    let heat = Heat::new(
        "Which answers judges confuse, %",
        ("One judge chose", "Another judge of the task chose"),
        Unit::Share,
        labels,
        cells,
    );
    Some(heat.draw().note("Each row sums to 100%. A strong cell off the diagonal marks two answers that compete for the same tasks."))
}

fn position_bias(bias: &PositionBias) -> Chart {
    let verdict = match bias.p_value {
        None => "There are too few workers to test whether the place matters.".to_owned(),
        Some(p) if p < 0.05 => format!(
            "Judges favour some places (p = {}). Shuffling spreads that over the attributes, but it adds noise.",
            format::p_value(p)
        ),
        Some(p) => format!(
            "There is no sign that the place matters (p = {}).",
            format::p_value(p)
        ),
    };
    Bars::new(
        "Votes by place in the list",
        "Place",
        Unit::Share,
        (1..=bias.shares.len()).map(|place| format!("Place {place}")),
    )
    .series("Share of votes", bias.shares.iter().copied())
    .mark("Chance", bias.shares.iter().map(|_| Some(bias.chance)))
    .draw()
    .note(verdict)
}
