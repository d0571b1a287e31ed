//! What stands for several columns: `*`, `t.*`, `COLUMNS(..)` and `untuple`; and the names of result columns.

use base::{Result, bail, error};
use column::{DataType, Scalar};
use expr::Expr;
use regex::Regex;
use syntax::ast::{self, ExprKind, Matcher, Transformer, dotted};

use super::tables::VisibleColumn;
use super::{Binder, NamedExpr};

/// A column on its way through the transformers.
struct Matched {
    /// Its name in its table. `None` once a transformer has changed its value.
    plain_name: Option<String>,
    /// How it appears within the name of a function that is applied to it.
    written: String,
    value: NamedExpr,
}

impl Matched {
    fn new(plain_name: String, value: NamedExpr) -> Self {
        Self { plain_name: Some(plain_name), written: value.name.clone(), value }
    }

    fn is_called(&self, name: &ast::Name) -> bool {
        self.plain_name.as_ref() == Some(&name.text)
    }

    fn matches(&self, pattern: &Regex) -> bool {
        self.plain_name.as_ref().is_some_and(|name| pattern.is_match(name))
    }
}

impl Binder<'_> {
    /// The columns of one item of a SELECT list.
    pub(super) fn result_columns(&mut self, item: &ast::Expr) -> Result<Vec<NamedExpr>> {
        match self.several_columns(item)? {
            Some(columns) => Ok(columns),
            None => Ok(vec![NamedExpr { expr: self.expression(item)?, name: self.result_name(item) }]),
        }
    }

    fn result_name(&self, item: &ast::Expr) -> String {
        let scope = self.scope();
        item.column_name_with(&mut |part| match &part.kind {
            ExprKind::Identifier(parts) if parts.len() > 1 => {
                let (index, used) = scope.tables.resolve(parts).ok()??;
                let column = match scope.tables.keeps_qualifier(index) {
                    true => dotted(&parts[..used]),
                    false => scope.tables.columns()[index].name.clone(),
                };
                Some(if used == parts.len() { column } else { format!("{column}.{}", dotted(&parts[used..])) })
            }
            ExprKind::Subquery(_) => {
                scope.named_subqueries.update(|count| count + 1);
                Some(format!("_subquery_{}", scope.named_subqueries.get()))
            }
            ExprKind::Asterisk(_) => scope.expansions.get(part).cloned(),
            _ => part.arguments_of("untuple").and_then(|_| scope.expansions.get(part).cloned()),
        })
    }

    /// `None` for an ordinary expression.
    pub(super) fn several_columns(&mut self, item: &ast::Expr) -> Result<Option<Vec<NamedExpr>>> {
        let columns = match (&item.kind, item.arguments_of("untuple")) {
            (ExprKind::Asterisk(asterisk), _) => self.asterisk(asterisk, item.span),
            (_, Some([tuple])) => self.expression(tuple).and_then(|value| {
                let whole = self.result_name(tuple);
                self.elements(value, |element| match &item.alias {
                    Some(alias) => format!("{}.{element}", alias.text),
                    None => format!("tupleElement({whole}, '{element}')"),
                })
            }),
            _ => return Ok(None),
        };
        columns.map(Some).map_err(|error| error.at(item.span))
    }

    fn elements(&self, tuple: Expr, name_of: impl Fn(&str) -> String) -> Result<Vec<NamedExpr>> {
        let DataType::Tuple(tuple_type) = tuple.data_type().innermost().value_type() else {
            bail!(IllegalTypeOfArgument, "expected a tuple, not {}", tuple.data_type())
        };
        let element = |position: usize| {
            let name = name_of(tuple_type.names.get(position - 1).unwrap_or(&position.to_string()));
            Ok(NamedExpr {
                name,
                expr: self.invoke("tupleElement", [tuple.clone(), Scalar::integer(position as i128).into()])?,
            })
        };
        (1..=tuple_type.types.len()).map(element).collect()
    }

    fn asterisk(&mut self, asterisk: &ast::Asterisk, span: base::Span) -> Result<Vec<NamedExpr>> {
        // Transformers pick columns by their plain names, which a column loses once it has been given another value.
        let mut columns = self.matched(asterisk, span)?;
        for transformer in &asterisk.transformers {
            match transformer {
                Transformer::Except { names, strict } => {
                    names.iter().filter(|_| *strict).try_for_each(|name| expect_among(&columns, name))?;
                    columns.retain(|column| names.iter().all(|name| !column.is_called(name)));
                }
                Transformer::ExceptPattern(pattern) => {
                    let pattern = compile(pattern)?;
                    columns.retain(|column| !column.matches(&pattern));
                }
                Transformer::Replace { replacements, strict } => {
                    for replacement in replacements {
                        let Some(name) = &replacement.alias else { continue };
                        if *strict {
                            expect_among(&columns, name)?;
                        }
                        for column in columns.iter_mut().filter(|column| column.is_called(name)) {
                            column.value.expr = self.unaliased(replacement)?;
                            column.value.name.clone_from(&name.text);
                            column.written = self.result_name(&ast::Expr { alias: None, ..replacement.clone() });
                            column.plain_name = None;
                        }
                    }
                }
                Transformer::Apply { function, prefix } => {
                    for column in &mut columns {
                        self.apply_to(column, function, prefix.as_deref())?;
                    }
                }
            }
        }
        Ok(columns.into_iter().map(|column| column.value).collect())
    }

    fn apply_to(&mut self, column: &mut Matched, function: &ast::Expr, prefix: Option<&str>) -> Result<()> {
        let lambda = match &function.kind {
            ExprKind::Lambda(lambda) => (**lambda).clone(),
            ExprKind::Call(call) => {
                let parameter = ast::Name::new("x");
                let body = ast::Call { arguments: vec![ast::Expr::identifier(parameter.clone())], ..(**call).clone() }
                    .into_expr(function.span);
                ast::Lambda { parameters: vec![parameter], body }
            }
            _ => bail!(BadArguments, "APPLY takes a function or a lambda"),
        };
        column.value.expr = self.apply(&lambda, vec![column.value.expr.clone()])?;
        let mut argument =
            |part: &ast::Expr| (part.as_name() == lambda.parameters.first()).then(|| column.written.clone());
        column.written = match prefix {
            Some(prefix) => format!("{prefix}{}", column.value.name),
            None => lambda.body.column_name_with(&mut argument),
        };
        column.value.name.clone_from(&column.written);
        column.plain_name = None;
        Ok(())
    }

    /// The columns before any transformer.
    fn matched(&mut self, asterisk: &ast::Asterisk, span: base::Span) -> Result<Vec<Matched>> {
        let pattern = match &asterisk.matcher {
            Matcher::All => None,
            Matcher::Pattern(pattern) => Some(compile(pattern)?),
            Matcher::List(list) => {
                let qualified = |item: &ast::Expr| match &item.kind {
                    ExprKind::Identifier(parts) => {
                        ast::Expr::new(ExprKind::Identifier([&asterisk.qualifier[..], parts].concat()), item.span)
                    }
                    _ => item.clone(),
                };
                let columns =
                    list.iter().map(|item| self.result_columns(&qualified(item))).collect::<Result<Vec<_>>>()?;
                return Ok(columns
                    .into_iter()
                    .flatten()
                    .map(|column| Matched::new(column.name.clone(), column))
                    .collect());
            }
        };
        let qualifier = dotted(&asterisk.qualifier);
        let scope = self.scope_mut();
        let is_of_table = |column: &VisibleColumn| {
            if qualifier.is_empty() { !column.needs_qualifier } else { column.qualifiers.contains(&qualifier) }
        };
        let mut columns = Vec::new();
        if qualifier.is_empty() || scope.tables.columns().iter().any(is_of_table) {
            let visible = scope.tables.columns().iter().enumerate();
            let is_offered =
                |column: &VisibleColumn| if pattern.is_some() { column.is_in_patterns } else { column.is_in_asterisk };
            for (index, column) in visible.filter(|(_, column)| is_offered(column) && is_of_table(column)) {
                scope.mentions.extend(column.expr.as_column().map(|id| (id, (column.name.clone(), span))));
                let expr =
                    scope.group_keys.get(&column.expr).filter(|_| scope.binds_to_keys).unwrap_or(&column.expr).clone();
                let is_shadowed = scope.aliases.definitions.contains_key(&column.name);
                let name = if is_shadowed { column.qualified() } else { scope.tables.result_name(index) };
                columns.push(Matched::new(column.name.clone(), NamedExpr { name, expr }));
            }
        } else {
            let tuple = self.identifier(&asterisk.qualifier, span)?;
            let elements = self.elements(tuple, str::to_owned)?.into_iter();
            columns.extend(elements.map(|NamedExpr { name, expr }| {
                Matched::new(name.clone(), NamedExpr { name: format!("{qualifier}.{name}"), expr })
            }));
        }
        columns.retain(|column| pattern.as_ref().is_none_or(|pattern| column.matches(pattern)));
        Ok(columns)
    }
}

fn expect_among(columns: &[Matched], name: &ast::Name) -> Result<()> {
    match columns.iter().any(|column| column.is_called(name)) {
        true => Ok(()),
        false => Err(error!(BadArguments, "there is no column `{}` to change", name.text).at(name.span)),
    }
}

pub fn compile(pattern: &str) -> Result<Regex> {
    Regex::new(&base::re2::respell(pattern.as_bytes()))
        .map_err(|cause| error!(CannotCompileRegexp, "cannot compile the pattern `{pattern}`: {cause}"))
}
