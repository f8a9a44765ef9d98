//! Long lists, a part at a time.

use serde::{Deserialize, Serialize};
use utoipa::openapi::{ArrayBuilder, ObjectBuilder, RefOr, Schema};
use utoipa::{IntoParams, PartialSchema, ToSchema};

const USUAL_LIMIT: u32 = 100;
const HIGHEST_LIMIT: u32 = 1_000;

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
pub struct Paging {
    /// How many items to pass over.
    offset: Option<u32>,
    /// The most items to return: 100 by default, and never more than 1,000.
    limit: Option<u32>,
}

impl Paging {
    pub fn first(limit: u32) -> Self {
        Self::default().or_limit(limit)
    }

    /// With another default for the limit.
    pub fn or_limit(self, limit: u32) -> Self {
        Self {
            limit: self.limit.or(Some(limit)),
            ..self
        }
    }

    pub fn offset(self) -> i64 {
        self.offset.unwrap_or(0).into()
    }

    pub fn limit(self) -> i64 {
        self.limit
            .unwrap_or(USUAL_LIMIT)
            .clamp(1, HIGHEST_LIMIT)
            .into()
    }

    /// This page of a list that is short enough to load whole.
    pub fn of<T>(self, all: Vec<T>) -> Page<T> {
        let total = all.len() as i64;
        Page::new(
            all.into_iter()
                .skip(self.offset() as usize)
                .take(self.limit() as usize)
                .collect(),
            total,
            self,
        )
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// On all pages together.
    pub total: i64,
    pub offset: i64,
    pub limit: i64,
    /// The next page's offset, if there is one.
    pub next: Option<i64>,
}

impl<T> Page<T> {
    pub fn new(items: Vec<T>, total: i64, paging: Paging) -> Self {
        let (offset, limit) = (paging.offset(), paging.limit());
        Self {
            items,
            total,
            offset,
            limit,
            next: Some(offset + limit).filter(|&next| next < total),
        }
    }

    /// The same page with its items in another form.
    pub fn map<U>(self, change: impl FnOnce(Vec<T>) -> Vec<U>) -> Page<U> {
        let Self {
            items,
            total,
            offset,
            limit,
            next,
        } = self;
        Page {
            items: change(items),
            total,
            offset,
            limit,
            next,
        }
    }
}

// The derived schema would refer to the items' schema without supplying it.
impl<T: ToSchema> PartialSchema for Page<T> {
    fn schema() -> RefOr<Schema> {
        let items = ObjectBuilder::new()
            .property("items", ArrayBuilder::new().items(T::schema()))
            .required("items");
        let counts = ["total", "offset", "limit"]
            .into_iter()
            .fold(items, |page, name| {
                page.property(name, i64::schema()).required(name)
            });
        counts.property("next", Option::<i64>::schema()).into()
    }
}

impl<T: ToSchema> ToSchema for Page<T> {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        T::schemas(schemas);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn following_next_gives_every_item_once() {
        let (mut seen, mut offset) = (Vec::new(), Some(0));
        while let Some(at) = offset {
            let page = Paging {
                offset: Some(at as u32),
                limit: Some(3),
            }
            .of((0..9).collect());
            seen.extend(page.items);
            offset = page.next;
        }
        assert_eq!(seen, Vec::from_iter(0..9));
    }
}
