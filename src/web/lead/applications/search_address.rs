//! A search as its page's address: `?than=a.jpg&more=tall&than=b.jpg&less=shiny&ordering=plain`.

use std::str::FromStr;

use domain::ids::RunId;
use learning::describe::Direction;
use learning::search::Ordering;
use services::models::search::{Feedback, SearchRequest};
use services::{Error, Result};
use url::form_urlencoded;

use super::address;

pub struct SearchAddress(pub SearchRequest);

impl SearchAddress {
    pub fn parse(query: &str) -> Result<Self> {
        let (mut request, mut than) = (SearchRequest::default(), None);
        for (name, value) in
            form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty())
        {
            match &*name {
                "than" => than = Some(value.into_owned()),
                "more" | "less" => {
                    let than = than
                        .clone()
                        .ok_or_else(|| unusable(&name, "needs a \"than\" before it"))?;
                    let feedback = Feedback {
                        want: name.parse::<Direction>()?,
                        attribute: value.into_owned(),
                        than,
                    };
                    // Saying a thing twice must not make it weigh double.
                    if !request.constraints.contains(&feedback) {
                        request.constraints.push(feedback);
                    }
                }
                "like" => request.like = Some(value.into_owned()),
                "ordering" => request.ordering = value.parse()?,
                "seed" => request.seed = number(&name, &value)?,
                "offset" => request.offset = number::<u32>(&name, &value)? as usize,
                "model" => request.model = Some(RunId(number(&name, &value)?)),
                _ => {}
            }
        }
        request.check()?;
        Ok(Self(request))
    }

    /// All but the offset, since any change starts again from the best results.
    pub fn fields(&self) -> Vec<(&'static str, String)> {
        let SearchRequest {
            constraints,
            ordering,
            like,
            seed,
            model,
            ..
        } = self.0.clone();
        let constraints = constraints
            .into_iter()
            .flat_map(|said| [("than", said.than), (said.want.as_str(), said.attribute)]);
        let others = [
            ("like", like),
            (
                "ordering",
                (ordering != Ordering::Prominence).then(|| ordering.to_string()),
            ),
            ("seed", (seed != 0).then(|| seed.to_string())),
            ("model", model.map(|model| model.to_string())),
        ];
        constraints
            .chain(
                others
                    .into_iter()
                    .filter_map(|(name, value)| Some((name, value?))),
            )
            .collect()
    }

    pub fn at_offset(&self, offset: usize) -> String {
        address(
            self.fields()
                .into_iter()
                .chain([("offset", offset.to_string())]),
        )
    }

    pub fn without_constraint(&self, position: &usize) -> String {
        self.changed(|request| _ = request.constraints.remove(*position))
    }

    pub fn without_like(&self) -> String {
        self.changed(|request| request.like = None)
    }

    pub fn ordered(&self, ordering: &Ordering) -> String {
        self.changed(|request| request.ordering = *ordering)
    }

    /// A new search, since constraints would outweigh likeness.
    pub fn starting_from(&self, image: &str) -> String {
        self.changed(|request| {
            (request.like, request.constraints) = (Some(image.to_owned()), Vec::new())
        })
    }

    pub fn reshuffled(&self) -> String {
        self.changed(|request| request.seed = request.seed.wrapping_add(1))
    }

    fn changed(&self, change: impl FnOnce(&mut SearchRequest)) -> String {
        let mut request = self.0.clone();
        change(&mut request);
        address(Self(request).fields())
    }
}

fn number<T: FromStr>(name: &str, value: &str) -> Result<T> {
    value
        .parse()
        .map_err(|_| unusable(name, "must be a whole number"))
}

fn unusable(name: &str, why: &str) -> Error {
    Error::invalid(format!(
        "In the address, \"{name}\" {why}. Check that all of it was copied."
    ))
}
