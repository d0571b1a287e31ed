//! EXPLAIN.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base::{Error, Result, Settings, bail, error};
use column::{Chunk, DataType, Field, Strings};
use pipeline::{Diagram, PullingExecutor};
use planner::{Detail, QueryPlan};
use syntax::ast::{Explain, ExplainKind, Statement};

use crate::execution::Execution;
use crate::output::Rows;
use crate::system::{Listing, row};

pub fn interpret(execution: &Execution, explain: &Explain) -> Result<Rows> {
    let lines = match explain.kind {
        ExplainKind::Ast => {
            let [] = switches(explain, [])?;
            match sources::hide_secrets(&explain.statement.to_string()) {
                Cow::Borrowed(_) => syntax::outline(&explain.statement),
                Cow::Owned(text) => {
                    syntax::outline(&syntax::parse_statement(&text).map_err(Error::without_span)?.statement)
                }
            }
        }
        ExplainKind::Syntax => {
            let [oneline] = switches(explain, [("oneline", false)])?;
            let text = if oneline { explain.statement.to_string() } else { format!("{:#}", explain.statement) };
            sources::hide_secrets(&text).lines().map(String::from).collect()
        }
        ExplainKind::Plan => {
            let [actions, header, indexes] =
                switches(explain, [("actions", false), ("header", false), ("indexes", false)])?;
            without_secrets(plan(execution, explain)?.explain(Detail { actions, header, indexes }))
        }
        ExplainKind::Pipeline | ExplainKind::Analyze => {
            let [header, graph, compact] = switches(explain, [("header", false), ("graph", false), ("compact", true)])?;
            let is_plain_analyze = explain.kind == ExplainKind::Analyze && explain.options.is_empty();
            match (diagram(execution, explain)?, execution.drawing_width) {
                (diagram, Some(width)) if is_plain_analyze => diagram.tree(false, width),
                (diagram, _) if !graph => without_secrets(diagram.text(header)),
                (diagram, Some(width)) => diagram.boxes(header, width),
                (diagram, None) => diagram.dot(header, compact),
            }
        }
        ExplainKind::Estimate => return estimate(execution, explain),
    };
    let chunk = Chunk::new(vec![Strings::from_iter(&lines).into()], lines.len());
    Rows::of_chunk([Field::new("explain", DataType::String)].into(), chunk)
}

fn without_secrets(lines: Vec<String>) -> Vec<String> {
    lines.iter().map(|line| sources::hide_secrets(line).into_owned()).collect()
}

/// A row for each MergeTree table, with what its indexes leave to be read.
fn estimate(execution: &Execution, explain: &Explain) -> Result<Rows> {
    let [] = switches(explain, [])?;
    // The figures are those of the tables themselves.
    let settings = Settings { optimize_use_projections: false, ..execution.settings.clone() };
    let mut totals = BTreeMap::<(String, String), [u64; 3]>::new();
    for (name, coverage) in plan(&Execution { settings, ..execution.clone() }, explain)?.coverage()? {
        let key = execution.transaction.key(&execution.transaction.quoted_name(&name)?)?;
        let total = totals.entry(key.pair()).or_default();
        total
            .iter_mut()
            .zip([coverage.fragments, coverage.rows, coverage.granules])
            .for_each(|(sum, more)| *sum += more);
    }
    let rows = totals.iter().map(|((database, table), [parts, rows, marks])| row![database, table, parts, rows, marks]);
    Listing("database String, table String, parts UInt64, rows UInt64, marks UInt64", rows.collect()).into_rows()
}

/// For ANALYZE, the query runs and its rows are dropped.
fn diagram(execution: &Execution, explain: &Explain) -> Result<Diagram> {
    let pipe = plan(execution, explain)?.into_pipe()?;
    let diagram = pipe.diagram();
    if explain.kind != ExplainKind::Analyze {
        return Ok(diagram);
    }
    let mut executor = PullingExecutor::new(pipe, &execution.context);
    while executor.pull()?.is_some() {}
    Ok(diagram.measured(&execution.context.progress.runs().pop().unwrap_or_default()))
}

fn plan(execution: &Execution, explain: &Explain) -> Result<QueryPlan> {
    match &explain.statement {
        Statement::Query(query) => execution.planner().plan_result(query),
        _ => bail!(IncorrectQuery, "only a SELECT has a plan to explain"),
    }
}

/// The values of the options that are `known`, each with its default.
fn switches<const N: usize>(explain: &Explain, known: [(&str, bool); N]) -> Result<[bool; N]> {
    let mut values = known.map(|(_, default)| default);
    for option in &explain.options {
        let name = &option.name.text;
        let span = option.name.span;
        let Some(index) = known.iter().position(|known| known.0 == name) else {
            let error = error!(UnknownSetting, "this kind of EXPLAIN has no option `{name}`").at(span);
            return Err(error.suggest(name, known.map(|known| known.0)));
        };
        values[index] = match option.value.as_ref().map(planner::setting_text).as_deref() {
            Some("1" | "true") => true,
            Some("0" | "false") => false,
            _ => return Err(error!(BadArguments, "the option `{name}` takes 0 or 1").at(span)),
        };
    }
    Ok(values)
}
