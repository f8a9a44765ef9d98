//! The leads' API's surface, read from its OpenAPI document.

use serde_json::{Value, json};

use super::surface::Surface;
use crate::support::{Server, http};

pub async fn openapi(server: &Server) -> Value {
    let response = http()
        .get(format!("{}/api/v1/openapi.json", server.url))
        .send()
        .await;
    response.unwrap().json().await.unwrap()
}

pub fn surface(document: &Value) -> Surface {
    let mut walk = Walk {
        document,
        surface: Surface::default(),
    };
    for (path, operations) in fields(&document["paths"]) {
        for (method, operation) in fields(operations) {
            let route = format!("{method} {path}");
            for parameter in items(&operation["parameters"]) {
                let name = parameter["name"].as_str().unwrap();
                if parameter["required"] == true {
                    walk.surface
                        .demands
                        .insert((route.clone(), name.to_owned()));
                }
                walk.schema(
                    &format!("{route} takes ?{name}"),
                    &parameter["schema"],
                    Way::In,
                );
            }
            for (kind, body) in fields(&operation["requestBody"]["content"]) {
                walk.surface
                    .demands
                    .insert((route.clone(), "a body".into()));
                walk.schema(&format!("{route} takes {kind}"), &body["schema"], Way::In);
            }
            for (status, response) in fields(&operation["responses"]) {
                walk.surface
                    .offers
                    .insert(format!("{route} gives {status}"));
                for (_, body) in fields(&walk.resolved(response)["content"]) {
                    walk.schema(
                        &format!("{route} gives {status}"),
                        &body["schema"],
                        Way::Out,
                    );
                }
            }
            walk.surface.offers.insert(route);
        }
    }
    walk.surface
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    In,
    Out,
}

struct Walk<'a> {
    document: &'a Value,
    surface: Surface,
}

impl<'a> Walk<'a> {
    fn resolved(&self, value: &'a Value) -> &'a Value {
        let reference = value["$ref"].as_str();
        reference.map_or(value, |reference| {
            self.document.pointer(&reference[1..]).unwrap()
        })
    }

    fn schema(&mut self, at: &str, schema: &'a Value, way: Way) {
        let schema = self.resolved(schema);
        let Surface { offers, demands } = &mut self.surface;
        offers.insert(at.to_owned());
        for kind in items(&schema["type"])
            .chain([&schema["type"]])
            .filter_map(Value::as_str)
        {
            match (kind, way) {
                ("null", Way::Out) => {
                    demands.insert((at.to_owned(), "a program that expects null".into()))
                }
                _ => offers.insert(format!("{at}: {kind}")),
            };
        }
        offers.extend(items(&schema["enum"]).map(|word| format!("{at} may be {word}")));
        let default = schema.get("default").filter(|default| !default.is_object());
        offers.extend(default.map(|default| format!("{at} is {default} by default")));
        for name in items(&schema["required"]).filter_map(Value::as_str) {
            match way {
                Way::In => demands.insert((at.to_owned(), name.to_owned())),
                Way::Out => offers.insert(format!("{at}.{name} always")),
            };
        }
        for (name, field) in fields(&schema["properties"]) {
            self.schema(&format!("{at}.{name}"), field, way);
        }
        for (key, mark) in [("items", "[]"), ("additionalProperties", ".*")] {
            if schema[key].is_object() {
                self.schema(&format!("{at}{mark}"), &schema[key], way);
            }
        }
        for part in items(&schema["allOf"]).chain(items(&schema["oneOf"])) {
            self.schema(at, part, way);
        }
    }
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

#[test]
fn a_lost_or_retyped_field_or_a_new_demand_is_a_break_and_an_addition_is_not() {
    let of = |taken: &Value, given: &Value| {
        let body = |schema| json!({ "content": { "json": { "schema": schema } } });
        surface(
            &json!({ "paths": { "/a": { "put": { "requestBody": body(taken), "responses": { "200": body(given) } } } } }),
        )
    };
    let old = json!({ "properties": { "n": { "type": "integer" } } });
    let more = json!({ "properties": { "n": { "type": "integer" }, "m": { "required": ["x"] } } });
    let demanding = json!({ "properties": { "n": { "type": "integer" } }, "required": ["n"] });
    let nullable = json!({ "properties": { "n": { "type": ["integer", "null"] } } });
    let retyped = json!({ "properties": { "n": { "type": "string" } } });
    let breaks = |taken, given| of(&old, &old).broken_by(&of(taken, given));
    assert_eq!(breaks(&more, &more), [""; 0]);
    assert_eq!(breaks(&nullable, &demanding), [""; 0]);
    assert_eq!(breaks(&demanding, &old), ["put /a takes json now needs n"]);
    assert_eq!(
        breaks(&old, &retyped),
        ["gone: put /a gives 200.n: integer"]
    );
    assert_eq!(breaks(&old, &nullable).len(), 1);
}
