//! Runs the example in the documentation of every function.

use expr::About;
use syntax::ast::{self, ExprKind};

use crate::program::Sandbox;

fn documented() -> impl Iterator<Item = &'static About> {
    let registry = functions::registry();
    let scalars = registry.scalars().iter().map(|function| &function.about);
    scalars.chain(registry.aggregates().iter().map(|function| &function.about))
}

#[test]
fn every_function_has_a_description_and_an_example() {
    let is_lacking = |about: &&About| about.description().is_empty() || about.examples().next().is_none();
    assert_eq!(Vec::from_iter(documented().filter(is_lacking).map(|about| about.name)), [""; 0]);
}

#[test]
fn examples_give_what_they_say() {
    let (queries, answers): (Vec<_>, Vec<_>) =
        documented().flat_map(About::examples).map(|(query, answer)| (format!("SELECT {query}"), answer)).unzip();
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
