//! What `\h` says: the entry of a function or setting, or else what the manual has on a word.

use base::{Result, Settings};
use expr::About;

macro_rules! pages {
    ($($name:literal),*) => { [$(include_str!(concat!("../../../docs/", $name, ".md"))),*] };
}

/// In the order in which they are searched. Functions are looked up in their registry.
const MANUAL: [&str; 12] = pages![
    "sql",
    "storage",
    "formats",
    "binary-formats",
    "more-formats",
    "sources",
    "remote",
    "backup",
    "recovery",
    "shell",
    "server",
    "limits"
];
const MAX_PASSAGES: usize = 5;
const MAX_NAMES: usize = 30;

pub fn explain(topic: &str, settings: &Settings, width: usize) -> Result<String> {
    let topic = topic.trim_end_matches(['(', ')']);
    let settings = settings.describe();
    if let Some(setting) = settings.iter().find(|setting| setting.name == topic) {
        let description = wrapped(setting.description, width);
        return Ok(format!("{topic} = {} (default: {})\n{description}", setting.value, setting.default));
    }
    // Of a function that the planner binds itself, such as `dictGet`, the manual has more to say.
    let is_plain = functions::registry().scalar(topic).is_some() || functions::registry().aggregate(topic).is_some();
    if let Some(about) = abouts().find(|about| is_plain && about.names().any(|name| name == topic)) {
        return Ok(entry(about, width));
    }
    let mut parts = Vec::from_iter(function_in(topic).map(|about| entry(about, width)));
    let has_combinators = functions::registry().is_aggregate(topic) && functions::registry().aggregate(topic).is_none();
    parts.extend(search(if has_combinators { "combinator" } else { topic }, width));

    let word = topic.to_lowercase();
    let matches = |name: &str, about: &str| name.to_lowercase().contains(&word) || mentions(about, topic);
    let functions = abouts().filter(|about| about.names().any(|name| matches(name, about.description())));
    let settings = settings.iter().filter(|setting| matches(setting.name, setting.description));
    parts.extend(list("Functions", functions.map(|about| about.name).collect(), width));
    parts.extend(list("Settings", settings.map(|setting| setting.name).collect(), width));
    if parts.is_empty() { Err(functions::registry().unknown(topic)) } else { Ok(parts.join("\n")) }
}

pub fn abouts() -> impl Iterator<Item = &'static About> {
    interpreter::all_functions().map(|(about, _)| about)
}

/// The function that a name means in another case, or the aggregate that it adds combinators to.
fn function_in(name: &str) -> Option<&'static About> {
    let registry = functions::registry();
    let beginnings = (1..=name.len()).rev().filter(|_| registry.is_aggregate(name));
    let aggregate = || beginnings.filter_map(|end| Some(&registry.aggregate(name.get(..end)?)?.about)).next();
    abouts().find(|about| about.names().any(|known| known.eq_ignore_ascii_case(name))).or_else(aggregate)
}

fn entry(about: &About, width: usize) -> String {
    let examples =
        about.examples().map(|(call, result)| format!("\n  SELECT {call}\n  → {}\n", result.replace('\t', "  ")));
    let names = Vec::from_iter(about.names()).join(", ");
    format!("{names}\n{}{}", wrapped(about.description(), width), String::from_iter(examples))
}

fn list(title: &str, mut names: Vec<&str>, width: usize) -> Option<String> {
    if names.len() > MAX_NAMES {
        names.splice(MAX_NAMES.., ["…"]);
    }
    (!names.is_empty()).then(|| format!("{title}\n{}", wrapped(&names.join(", "), width)))
}

/// The section whose title names the topic, or else some passages that mention it.
fn search(topic: &str, width: usize) -> Vec<String> {
    let sections = || MANUAL.iter().flat_map(|page| page.split("\n#")).filter_map(|section| section.split_once('\n'));
    let sections = || sections().map(|(title, text)| (title.trim_start_matches(['#', ' ']), passages(text)));
    let plural = format!("{topic}s");
    let is_named = |title: &str| [topic, &plural].iter().any(|name| title.eq_ignore_ascii_case(name));
    let found = match sections().find(|(title, _)| is_named(title)) {
        Some((title, passages)) => Vec::from_iter(passages.into_iter().map(|passage| (title, passage))),
        None => {
            let all =
                sections().flat_map(|(title, passages)| passages.into_iter().map(move |passage| (title, passage)));
            let mut found = Vec::from_iter(all.filter(|(_, passage)| mentions(passage, topic)));
            // A row of a table that begins with the topic is about it, and not only near it.
            let is_about = |passage: &str| {
                !passage.starts_with("```")
                    && passage.split_once(" | ").is_some_and(|(first, _)| mentions(first, topic))
            };
            // Of the rest, the grammar says most.
            found.sort_by_key(|(_, passage)| (!is_about(passage), !passage.starts_with("```text")));
            found.truncate(MAX_PASSAGES);
            found
        }
    };
    let shown = found.chunk_by(|left, right| left.0 == right.0).map(|section| {
        let passages = Vec::from_iter(section.iter().map(|(_, passage)| laid_out(passage, width)));
        format!("{}\n{}", section[0].0, passages.join("\n"))
    });
    shown.collect()
}

/// The paragraphs, blocks of code, list items and table rows of some Markdown.
fn passages(text: &str) -> Vec<&str> {
    let blocks = text.split("\n\n").map(str::trim).filter(|block| !block.is_empty());
    let pieces = blocks.flat_map(|block| match block.as_bytes()[0] {
        // Without the titles and the rule below them.
        b'|' => Vec::from_iter(block.lines().skip(2)),
        b'-' => Vec::from_iter(block.trim_start_matches("- ").split("\n- ")),
        _ => vec![block],
    });
    pieces.collect()
}

fn laid_out(passage: &str, width: usize) -> String {
    if passage.starts_with("```") {
        let lines = passage.lines().filter(|line| !line.starts_with("```"));
        return lines.map(|line| wrapped(line, width)).collect();
    }
    wrapped(&passage.trim_matches(['|', ' ']).replacen(" | ", ": ", 1), width)
}

/// Whether `text` has `words` in any case, and not as a part of longer ones.
fn mentions(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(&words.to_lowercase()).any(|(start, found)| {
        !text[..start].ends_with(is_letter) && !text[start + found.len()..].starts_with(is_letter)
    })
}

fn wrapped(text: &str, width: usize) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    textwrap::fill(&text, textwrap::Options::new(width).initial_indent("  ").subsequent_indent("  ")) + "\n"
}
