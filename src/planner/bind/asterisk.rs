//! What stands for several columns: `*`, `t.*`, `COLUMNS(..)` and `untuple`; and the names of result columns.

use base::{Result, bail, error};
use column::{DataType, Scalar};
use expr::Expr;
use regex::Regex;
use syntax::ast::{self, ExprKind, Matcher, Transformer, dotted};

use super::tables::Visible;
use super::{Binder, Named};

impl Binder<'_> {
    /// The columns of one item of a SELECT list.
    pub(super) fn result_columns(&mut self, item: &ast::Expr) -> Result<Vec<Named>> {
        match self.several_columns(item)? {
            Some(columns) => Ok(columns),
            None => Ok(vec![Named { expr: self.expression(item)?, name: self.result_name(item) }]),
        }
    }

    fn result_name(&self, item: &ast::Expr) -> String {
        let scope = self.scope();
        item.column_name_with(&mut |part| match &part.kind {
            ExprKind::Identifier(parts)
                if parts.len() > 1 || !scope.aliases.definitions.contains_key(&parts[0].text) =>
            {
                let (index, used) = scope.tables.resolve(parts).ok()??;
                let column = scope.tables.result_name(index);
                Some(if used == parts.len() { column } else { format!("{column}.{}", dotted(&parts[used..])) })
            }
            _ => None,
        })
    }

    /// `None` for an ordinary expression.
    pub(super) fn several_columns(&mut self, item: &ast::Expr) -> Result<Option<Vec<Named>>> {
        let columns = match (&item.kind, item.arguments_of("untuple")) {
            (ExprKind::Asterisk(asterisk), _) => self.asterisk(asterisk, item.span),
            (_, Some([tuple])) => self.expression(tuple).and_then(|value| {
                self.elements(value, |element| match &item.alias {
                    Some(alias) => format!("{}.{element}", alias.text),
                    None => format!("tupleElement({}, '{element}')", tuple.column_name()),
                })
            }),
            _ => return Ok(None),
        };
        columns.map(Some).map_err(|error| error.at(item.span))
    }

    fn elements(&self, tuple: Expr, name_of: impl Fn(&str) -> String) -> Result<Vec<Named>> {
        let DataType::Tuple(tuple_type) = tuple.data_type().value_type() else {
            bail!(IllegalTypeOfArgument, "expected a tuple, not {}", tuple.data_type())
        };
        let element = |position: usize| {
            let name = name_of(tuple_type.names.get(position - 1).unwrap_or(&position.to_string()));
            Ok(Named {
                name,
                expr: self.invoke("tupleElement", [tuple.clone(), Scalar::integer(position as i128).into()])?,
            })
        };
        (1..=tuple_type.types.len()).map(element).collect()
    }

    fn asterisk(&mut self, asterisk: &ast::Asterisk, span: base::Span) -> Result<Vec<Named>> {
        // Transformers pick columns by their plain names.
        let mut columns = self.matched(asterisk, span)?;
        for transformer in &asterisk.transformers {
            match transformer {
                Transformer::Except { names, strict } => {
                    names.iter().filter(|_| *strict).try_for_each(|name| expect_among(&columns, name))?;
                    columns.retain(|column| names.iter().all(|name| name.text != column.0));
                }
                Transformer::ExceptPattern(pattern) => {
                    let pattern = compile(pattern)?;
                    columns.retain(|column| !pattern.is_match(&column.0));
                }
                Transformer::Replace { replacements, strict } => {
                    for replacement in replacements {
                        let Some(name) = &replacement.alias else { continue };
                        if *strict {
                            expect_among(&columns, name)?;
                        }
                        for (_, column) in columns.iter_mut().filter(|column| column.0 == name.text) {
                            column.expr = self.unaliased(replacement)?;
                        }
                    }
                }
                Transformer::Apply { function, prefix } => {
                    for (_, column) in &mut columns {
                        self.apply_to(column, function, prefix.as_deref())?;
                    }
                }
            }
        }
        Ok(columns.into_iter().map(|column| column.1).collect())
    }

    fn apply_to(&mut self, column: &mut Named, function: &ast::Expr, prefix: Option<&str>) -> Result<()> {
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
        column.expr = self.apply(&lambda, vec![column.expr.clone()])?;
        let mut argument =
            |part: &ast::Expr| (part.as_name() == lambda.parameters.first()).then(|| column.name.clone());
        column.name = prefix
            .map_or_else(|| lambda.body.column_name_with(&mut argument), |prefix| format!("{prefix}{}", column.name));
        Ok(())
    }

    /// The columns before any transformer, each after its plain name.
    fn matched(&mut self, asterisk: &ast::Asterisk, span: base::Span) -> Result<Vec<(String, Named)>> {
        let pattern = match &asterisk.matcher {
            Matcher::All => None,
            Matcher::Pattern(pattern) => Some(compile(pattern)?),
            Matcher::List(list) => {
                let columns = list.iter().map(|item| self.result_columns(item)).collect::<Result<Vec<_>>>()?;
                return Ok(columns.into_iter().flatten().map(|column| (column.name.clone(), column)).collect());
            }
        };
        let (qualifier, scope) = (dotted(&asterisk.qualifier), self.scope_mut());
        let is_of_table = |column: &Visible| {
            if qualifier.is_empty() { !column.needs_qualifier } else { column.qualifiers.contains(&qualifier) }
        };
        let mut columns = Vec::new();
        if qualifier.is_empty() || scope.tables.columns().iter().any(is_of_table) {
            let visible = scope.tables.columns().iter().enumerate();
            for (index, column) in visible.filter(|(_, column)| column.is_in_asterisk && is_of_table(column)) {
                scope.mentions.extend(column.expr.as_column().map(|id| (id, (column.name.clone(), span))));
                let expr =
                    scope.group_keys.get(&column.expr).filter(|_| scope.binds_to_keys).unwrap_or(&column.expr).clone();
                let is_shadowed = scope.aliases.definitions.contains_key(&column.name);
                let name = if is_shadowed { column.qualified() } else { scope.tables.result_name(index) };
                columns.push((column.name.clone(), Named { name, expr }));
            }
        } else {
            let tuple = self.identifier(&asterisk.qualifier, span)?;
            let elements = self.elements(tuple, str::to_owned)?.into_iter();
            columns.extend(
                elements
                    .map(|Named { name, expr }| (name.clone(), Named { name: format!("{qualifier}.{name}"), expr })),
            );
        }
        columns.retain(|column| pattern.as_ref().is_none_or(|pattern| pattern.is_match(&column.0)));
        Ok(columns)
    }
}

fn expect_among(columns: &[(String, Named)], name: &ast::Name) -> Result<()> {
    match columns.iter().any(|column| column.0 == name.text) {
        true => Ok(()),
        false => Err(error!(BadArguments, "there is no column `{}` to change", name.text).at(name.span)),
    }
}

fn compile(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).map_err(|cause| error!(CannotCompileRegexp, "cannot compile the pattern `{pattern}`: {cause}"))
}
