//! A lead's consent text and instructions, as HTML for the worker's page.
//!
//! Invariant: only the elements that [`to_html`] lists come out. HTML that a lead typed stays text.

use pulldown_cmark::{Event, HeadingLevel, LinkType, Parser, Tag, TagEnd, html};

/// Headings, lists, links, emphasis and quotations. A line break stays one, as in plain text.
pub fn to_html(markdown: &str) -> String {
    let mut events = Vec::new();
    // For each open element: the end of what it was turned into.
    let mut open: Vec<Option<TagEnd>> = Vec::new();
    for (event, source) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                let allowed = allowed(tag);
                open.push(allowed.as_ref().map(Tag::to_end));
                events.extend(allowed.map(Event::Start));
            }
            Event::End(_) => events.extend(open.pop().flatten().map(Event::End)),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                events.extend(lines(&text))
            }
            Event::SoftBreak | Event::HardBreak => events.push(Event::HardBreak),
            Event::Code(_) | Event::Rule => events.push(event),
            _ => events.extend(lines(&markdown[source])),
        }
    }
    render(events)
}

/// Text in which nothing is markup.
pub fn plain_to_html(text: &str) -> String {
    let start = [Event::Start(Tag::Paragraph)].into_iter();
    render(
        start
            .chain(lines(text))
            .chain([Event::End(TagEnd::Paragraph)]),
    )
}

/// `None` keeps only what is inside, such as an image's description.
fn allowed(mut tag: Tag) -> Option<Tag> {
    match &mut tag {
        Tag::Paragraph
        | Tag::List(_)
        | Tag::Item
        | Tag::Emphasis
        | Tag::Strong
        | Tag::BlockQuote(_) => {}
        // The page has its own first heading.
        Tag::Heading { level, .. } => {
            *level = HeadingLevel::try_from(*level as usize + 1).unwrap_or(*level)
        }
        // People indent for looks, and mean no code by it.
        Tag::CodeBlock(_) | Tag::HtmlBlock => return Some(Tag::Paragraph),
        Tag::Link {
            link_type: LinkType::Email,
            ..
        } => {}
        Tag::Link { dest_url, .. } if leads_to_the_web(dest_url) => {}
        _ => return None,
    }
    Some(tag)
}

fn leads_to_the_web(address: &str) -> bool {
    let scheme = address
        .split_once(':')
        .map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("https" | "http" | "mailto"))
}

fn lines(text: &str) -> Vec<Event<'static>> {
    let lines = text
        .split('\n')
        .flat_map(|line| [Event::HardBreak, Event::Text(line.to_owned().into())]);
    lines.skip(1).collect()
}

fn render<'a>(events: impl IntoIterator<Item = Event<'a>>) -> String {
    let mut out = String::new();
    html::push_html(&mut out, events.into_iter());
    // Text has its "<" escaped, so these are the links. One must not take a worker off their batch.
    out.replace(
        "<a href=",
        "<a target=\"_blank\" rel=\"noopener noreferrer\" href=",
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn headings_lists_links_and_emphasis_become_html() {
        let html =
            to_html("# Study\n\n- *one*\n- **two**\n\n[Our lab](https://example.org/?a=1&b=2)");
        assert_eq!(
            html.replace('\n', ""),
            "<h2>Study</h2><ul><li><em>one</em></li><li><strong>two</strong></li></ul><p><a target=\"_blank\" \
             rel=\"noopener noreferrer\" href=\"https://example.org/?a=1&amp;b=2\">Our lab</a></p>"
        );
    }

    #[test]
    fn ordinary_text_keeps_its_lines_and_its_signs() {
        let text = "Pay is 2 * 3 * $1 <b>each</b>\nask lab_a_desk & me";
        assert_eq!(to_html(text), plain_to_html(text));
        assert_eq!(to_html("    indented"), "<p>indented</p>\n");
        assert_eq!(plain_to_html("# 1\n*a*"), "<p># 1<br />\n*a*</p>\n");
    }

    #[test]
    fn other_links_and_images_leave_only_their_words() {
        for markdown in [
            "[x](javascript:alert(1))",
            "[x](JAVA&#x53;CRIPT:a)",
            "[x](/w/key)",
            "![x](https://a.org/b.png)",
        ] {
            assert_eq!(to_html(markdown), "<p>x</p>\n");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_other_element_comes_out(
            markdown in r#"(<script>|<img src=x onerror=a>|<!--|</p>|\[a\]|\(data:x\)|\(http://a "b"\)|<http://a>|[!*_`#>\-\n 1."'a&])*"#
        ) {
            const ALLOWED: [&str; 16] =
                ["p", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "em", "strong", "blockquote", "code", "br", "hr", "a"];
            let html = to_html(&markdown);
            for tag in html.split('<').skip(1) {
                let name = tag.split(['>', ' ']).next().unwrap().trim_start_matches('/');
                prop_assert!(ALLOWED.contains(&name), "{html}");
            }
            for link in html.split(" href=\"").skip(1) {
                prop_assert!(link.starts_with("http:") || link.starts_with("mailto:"), "{html}");
            }
        }
    }
}
