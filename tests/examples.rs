//! Runs the example in the documentation of every function.

use expr::About;
use syntax::ast::{self, ExprKind};

use crate::program::{Sandbox, project_path};

pub fn documented() -> impl Iterator<Item = &'static About> {
    let registry = functions::registry();
    let scalars = registry.scalars().iter().map(|function| &function.about);
    scalars.chain(registry.aggregates().iter().map(|function| &function.about))
}

/// Those that the planner binds itself.
fn special() -> impl Iterator<Item = &'static About> {
    planner::SPECIAL_FUNCTIONS.iter().chain(planner::WINDOW_FUNCTIONS)
}

#[test]
fn every_function_has_a_description_and_an_example() {
    let is_lacking = |about: &&About| about.description().is_empty() || about.examples().next().is_none();
    assert_eq!(Vec::from_iter(documented().chain(special()).filter(is_lacking).map(|about| about.name)), [""; 0]);
}

#[test]
fn examples_give_what_they_say() {
    let examples = documented().chain(special()).flat_map(About::examples);
    let (queries, answers): (Vec<_>, Vec<_>) =
        examples.map(|(query, answer)| (format!("SELECT {query}"), answer)).unzip();
    let printed = Sandbox::new().each(&[], &queries);
    let wrong = (0..queries.len()).filter(|&index| printed[index].strip_suffix('\n') != Some(answers[index]));
    let wrong: String = wrong
        .map(|index| format!("{}\n  says {}\n  gave {}", queries[index], answers[index], printed[index]))
        .collect();
    assert!(wrong.is_empty(), "{wrong}");
}

/// A function may refuse an argument that is not constant, or is Nullable, but must not give another answer.
#[test]
fn examples_give_the_same_for_columns_of_any_shape() {
    const SHAPES: &[&[&str]] =
        &[&["materialize"], &["materialize", "toNullable"], &["materialize", "toLowCardinality"]];
    let (mut queries, mut answers) = (Vec::new(), Vec::new());
    for about in documented() {
        for (query, answer) in about.examples() {
            for query in SHAPES.iter().filter_map(|wrappers| with_first_argument_wrapped(query, about, wrappers)) {
                queries.push(query);
                answers.push(answer);
            }
        }
    }
    let printed = Sandbox::new().each(&[], &queries);
    let is_refusal = |printed: &str| printed.starts_with("Code: ") && !printed.contains("LOGICAL_ERROR");
    let differs =
        |&index: &usize| printed[index].strip_suffix('\n') != Some(answers[index]) && !is_refusal(&printed[index]);
    let wrong = (0..queries.len()).filter(differs);
    let wrong: String = wrong
        .map(|index| format!("{}\n  says {}\n  gave {}", queries[index], answers[index], printed[index]))
        .collect();
    assert!(wrong.is_empty(), "{wrong}");
}

/// Functions that tell about an argument's type or shape rather than its value.
const LOOK_AT_SHAPES: &[&str] = &["byteSize", "toTypeName", "isConstant", "isNullable", "defaultValueOfArgumentType"];

fn with_first_argument_wrapped(example: &str, about: &About, wrappers: &[&str]) -> Option<String> {
    let ast::Query::Select(mut select) = syntax::parse_query(&format!("SELECT {example}")).ok()? else { return None };
    let ExprKind::Call(call) = &mut select.columns[0].kind else { return None };
    if call.name.text != about.name || LOOK_AT_SHAPES.contains(&about.name) {
        return None;
    }
    let is_value = |argument: &&mut ast::Expr| !matches!(argument.kind, ExprKind::Lambda(_) | ExprKind::Asterisk(_));
    let argument = call.arguments.iter_mut().find(is_value)?;
    for wrapper in wrappers {
        *argument = ast::Expr::call(*wrapper, vec![argument.clone()], argument.span);
    }
    Some(ast::Query::Select(select).to_string())
}

/// `UPDATE=1` rewrites the page.
#[test]
fn the_reference_is_current() {
    let (path, page) = (project_path("docs/functions.md"), reference());
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page,
        "docs/functions.md is out of date: run this test with UPDATE=1"
    );
}

const INTRODUCTION: &str = "# Functions

This page is generated from the doc comments in `src/functions`, and a test runs every example after `SELECT`.
A function gives NULL if an argument is NULL, unless it says otherwise. A function can make at most 1 GiB of text or
2²⁸ array elements for one chunk of rows.
";

const COMBINATORS: &str = "
Parameters stand in brackets of their own, as in `quantile(0.9)(x)`. Rows with a NULL argument are left out. Suffixes
change any aggregate, and can be stacked:

| Suffix | Effect |
|---|---|
| `If` | Takes the rows in which a last argument is true. |
| `Distinct` | Takes each distinct row once. |
| `ArgMin`, `ArgMax` | Takes the rows in which a last argument is least or greatest. |
| `Array` | Takes the elements of arrays as its rows. |
| `ForEach`, `Map` | Gives a result for each position of arrays, or each key of maps. |
| `Resample` | Gives a result for each step of a last argument. Three more parameters are the start, end and step. |
| `OrNull`, `OrDefault` | Gives NULL, or the default of the result's type, for no rows. |
| `State`, `Merge` | Gives the unfinished state, or takes such states as its rows. |
| `SimpleState` | Gives the result as a `SimpleAggregateFunction`. |

A state begins with the version of its form. Its bytes are granula's own, so ClickHouse's states cannot be read.
";

fn reference() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (heading, families) in functions::FAMILIES {
        page += &section(heading, "", families.iter().copied().flatten().map(|function| &function.about));
    }
    page +=
        &section("Aggregates", COMBINATORS, functions::registry().aggregates().iter().map(|function| &function.about));
    page += &section(
        "Window functions",
        "\nEvery aggregate can stand before OVER too.\n",
        planner::WINDOW_FUNCTIONS.iter(),
    );
    page += &section("Rows, subqueries and the session", "", planner::SPECIAL_FUNCTIONS.iter());
    page + &section("Dictionaries and Join tables", "", catalog::lookups::FUNCTIONS.iter().copied().flatten())
}

fn section<'a>(heading: &str, preface: &str, functions: impl Iterator<Item = &'a About>) -> String {
    let mut functions = Vec::from_iter(functions);
    functions.sort_by_key(|about| about.name.to_lowercase());
    let entry = |about: &About| {
        let aliases = Vec::from_iter(about.names().skip(1).map(|alias| format!("`{alias}`"))).join(", ");
        let aliases = if aliases.is_empty() { aliases } else { format!(" (also {aliases})") };
        let examples: String =
            about.examples().map(|(query, answer)| format!("\n  `{query}` gives `{answer}`.")).collect();
        format!("- **`{}`**{aliases}: {}{examples}\n", about.name, about.description().replace('\n', " "))
    };
    format!("\n## {heading}\n{preface}\n{}", functions.into_iter().map(entry).collect::<String>())
}
