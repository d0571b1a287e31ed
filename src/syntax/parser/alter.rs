//! ALTER TABLE, and the statements that are short for one of its actions.

use base::{Result, error};

use super::Parser;
use super::statement::SERVER_OBJECTS;
use crate::ast::{
    Alter, AlterAction, ColumnDefinition, ColumnProperty, Element, IndexDefinition, Partition, PartitionAction,
    Position, Setting, Statement, StatisticsVerb, TableName,
};
use crate::token::TokenKind;

#[rustfmt::skip]
const VERBS: &[&str] = &[
    "ADD", "APPLY", "ATTACH", "CLEAR", "COMMENT", "DELETE", "DETACH", "DROP", "MATERIALIZE", "MODIFY", "MOVE", "REMOVE",
    "RENAME", "REPLACE", "RESET", "UPDATE",
];

#[rustfmt::skip]
const UNSUPPORTED_ACTIONS: &[&str] = &[
    "FREEZE", "UNFREEZE", "FETCH", "FORGET", "APPLY PATCHES", "MODIFY REFRESH", "MODIFY DEFINER", "MODIFY SQL SECURITY",
];

const ELEMENTS: &[(&str, Element)] = &[
    ("COLUMN", Element::Column),
    ("INDEX", Element::Index),
    ("CONSTRAINT", Element::Constraint),
    ("PROJECTION", Element::Projection),
];

const PROPERTIES: &[(&str, ColumnProperty)] = &[
    ("DEFAULT", ColumnProperty::Default),
    ("MATERIALIZED", ColumnProperty::Materialized),
    ("ALIAS", ColumnProperty::Alias),
    ("EPHEMERAL", ColumnProperty::Ephemeral),
    ("COMMENT", ColumnProperty::Comment),
    ("CODEC", ColumnProperty::Codec),
    ("TTL", ColumnProperty::Ttl),
    ("SETTINGS", ColumnProperty::Settings),
];

fn alter(table: TableName, actions: Vec<AlterAction>) -> Statement {
    Statement::Alter(Box::new(Alter { table, actions }))
}

impl Parser<'_> {
    pub(super) fn alter(&mut self) -> Result<Statement> {
        self.refuse("ALTER", SERVER_OBJECTS)?;
        self.refuse("ALTER", &["DATABASE"])?;
        self.eat("TEMPORARY");
        self.expect("TABLE")?;
        let table = self.local_table()?;
        let actions =
            self.list(|parser| if parser.at("(") { parser.parenthesized(Self::action) } else { parser.action() })?;
        Ok(alter(table, actions))
    }

    pub(super) fn delete(&mut self) -> Result<Statement> {
        self.expect("FROM")?;
        Ok(alter(self.local_table()?, vec![self.delete_action()?]))
    }

    pub(super) fn update(&mut self) -> Result<Statement> {
        let table = self.local_table()?;
        self.expect("SET")?;
        Ok(alter(table, vec![self.update_action()?]))
    }

    /// `CREATE INDEX name ON table key TYPE method`.
    pub(super) fn create_index(&mut self) -> Result<Statement> {
        let if_not_exists = self.eat("IF NOT EXISTS");
        let name = self.name()?;
        self.expect("ON")?;
        let table = self.local_table()?;
        let key = self.expr()?;
        self.expect("TYPE")?;
        let method = self.method()?;
        let granularity = self.after("GRANULARITY", Self::unsigned)?;
        let index = Box::new(IndexDefinition { name, key, method, granularity });
        Ok(alter(table, vec![AlterAction::AddIndex { index, if_not_exists, position: None }]))
    }

    /// `DROP INDEX name ON table`.
    pub(super) fn drop_index(&mut self) -> Result<Statement> {
        let if_exists = self.eat("IF EXISTS");
        let name = self.name()?;
        self.expect("ON")?;
        Ok(alter(self.local_table()?, vec![AlterAction::Drop { element: Element::Index, name, if_exists }]))
    }

    /// Whether an action begins at `distance`. Some actions end in a list, whose commas look like those between actions.
    pub(super) fn is_alter_action(&self, distance: usize) -> bool {
        self.ahead(distance).is_any(VERBS) && self.ahead(distance + 1).is_name()
    }

    fn action(&mut self) -> Result<AlterAction> {
        self.refuse("ALTER TABLE", UNSUPPORTED_ACTIONS)?;
        if self.ahead(1).is_any(&["PARTITION", "PART", "DETACHED"]) && !self.at("UPDATE") {
            self.partition_action()
        } else if let Some(verb) = self.choose(StatisticsVerb::ALL) {
            self.statistics_action(verb)
        } else if self.eat("ADD") {
            self.add()
        } else if self.eat_any(&["MODIFY COLUMN", "ALTER COLUMN"]) {
            self.modify_column()
        } else if self.eat("MODIFY") {
            self.modify()
        } else if self.eat("RENAME COLUMN") {
            let if_exists = self.eat("IF EXISTS");
            let from = self.dotted_name()?;
            self.expect("TO")?;
            Ok(AlterAction::RenameColumn { from, to: self.dotted_name()?, if_exists })
        } else if self.eat("COMMENT COLUMN") {
            let if_exists = self.eat("IF EXISTS");
            let name = self.dotted_name()?;
            let column = ColumnDefinition { comment: Some(self.string()?), ..ColumnDefinition::new(name, None) };
            Ok(AlterAction::ModifyColumn { column: Box::new(column), if_exists, position: None })
        } else if self.eat("UPDATE") {
            self.update_action()
        } else if self.eat("DELETE") {
            self.delete_action()
        } else if self.eat("APPLY DELETED MASK") {
            self.in_partition().map(AlterAction::ApplyDeletedMask)
        } else if self.eat("REWRITE PARTS") {
            self.in_partition().map(AlterAction::RewriteParts)
        } else if self.eat("MATERIALIZE TTL") {
            self.in_partition().map(AlterAction::MaterializeTtl)
        } else if self.eat("REMOVE TTL") {
            Ok(AlterAction::ModifyTtl(Vec::new()))
        } else if self.eat("REMOVE SAMPLE BY") {
            Ok(AlterAction::ModifySampleBy(None))
        } else if self.eat("RESET SETTING") {
            let settings = self.settings()?.into_iter().map(|setting| Setting { value: None, ..setting });
            Ok(AlterAction::ModifySettings(settings.collect()))
        } else if self.peek().is_any(&["DROP", "CLEAR", "MATERIALIZE"]) {
            self.element_action()
        } else {
            Err(self.expected("an action, such as ADD COLUMN"))
        }
    }

    fn element(&mut self) -> Result<Element> {
        self.choose(ELEMENTS).ok_or_else(|| self.expected("COLUMN, INDEX, CONSTRAINT or PROJECTION"))
    }

    fn add(&mut self) -> Result<AlterAction> {
        let element = self.element()?;
        let if_not_exists = self.eat("IF NOT EXISTS");
        Ok(match element {
            Element::Column => AlterAction::AddColumn {
                column: Box::new(self.column_definition()?),
                if_not_exists,
                position: self.column_position()?,
            },
            Element::Index => AlterAction::AddIndex {
                index: Box::new(self.index_definition()?),
                if_not_exists,
                position: self.column_position()?,
            },
            Element::Constraint => AlterAction::AddConstraint { constraint: self.constraint()?, if_not_exists },
            Element::Projection => AlterAction::AddProjection { projection: self.projection()?, if_not_exists },
        })
    }

    /// DROP, CLEAR or MATERIALIZE.
    fn element_action(&mut self) -> Result<AlterAction> {
        let verb = self.advance();
        let element = self.element()?;
        let if_exists = self.eat("IF EXISTS");
        let name = self.dotted_name()?;
        Ok(if verb.is("DROP") {
            AlterAction::Drop { element, name, if_exists }
        } else if verb.is("CLEAR") {
            AlterAction::Clear { element, name, if_exists, partition: self.in_partition()? }
        } else {
            AlterAction::Materialize { element, name, if_exists, partition: self.in_partition()? }
        })
    }

    fn statistics_action(&mut self, verb: StatisticsVerb) -> Result<AlterAction> {
        let is_optional = self.eat(if verb == StatisticsVerb::Add { "IF NOT EXISTS" } else { "IF EXISTS" });
        let takes_all = matches!(verb, StatisticsVerb::Clear | StatisticsVerb::Materialize) && self.eat("ALL");
        let columns = if takes_all { Vec::new() } else { self.list_within_action(Self::dotted_name)? };
        let mut kinds = Vec::new();
        if matches!(verb, StatisticsVerb::Add | StatisticsVerb::Modify) {
            self.expect("TYPE")?;
            kinds = self.list_within_action(Self::method)?;
        }
        Ok(AlterAction::Statistics { verb, is_optional, columns, kinds })
    }

    /// A list that ends before a comma which another action follows.
    fn list_within_action<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while !self.is_alter_action(1) && self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn column_position(&mut self) -> Result<Option<Position>> {
        if self.eat("FIRST") {
            return Ok(Some(Position::First));
        }
        Ok(self.after("AFTER", Self::dotted_name)?.map(Position::After))
    }

    fn modify_column(&mut self) -> Result<AlterAction> {
        let if_exists = self.eat("IF EXISTS");
        let column = if self.ahead(1).is("TYPE") {
            let name = self.name()?;
            let mut column = ColumnDefinition::new(name, self.after("TYPE", Self::data_type)?);
            self.column_clauses(&mut column)?;
            column
        } else {
            self.column_definition()?
        };
        if column.nullable.is_some() && column.data_type.is_none() {
            return Err(
                error!(SyntaxError, "NULL and NOT NULL need the column's type before them").at(column.name.span)
            );
        }
        self.refuse("MODIFY COLUMN with", &["MODIFY SETTING", "RESET SETTING"])?;
        if column == ColumnDefinition::new(column.name.clone(), None) && self.eat("REMOVE") {
            let property = self.choose(PROPERTIES).ok_or_else(|| self.expected("a property, such as DEFAULT"))?;
            return Ok(AlterAction::RemoveColumnProperty { name: column.name, if_exists, property });
        }
        Ok(AlterAction::ModifyColumn { column: Box::new(column), if_exists, position: self.column_position()? })
    }

    fn modify(&mut self) -> Result<AlterAction> {
        if self.eat("ORDER BY") {
            self.sorting_key().map(AlterAction::ModifyOrderBy)
        } else if self.eat("SAMPLE BY") {
            self.expr().map(Some).map(AlterAction::ModifySampleBy)
        } else if self.eat("TTL") {
            self.ttl_rules().map(AlterAction::ModifyTtl)
        } else if self.eat("SETTING") {
            self.settings().map(AlterAction::ModifySettings)
        } else if self.eat("COMMENT") {
            self.string().map(AlterAction::ModifyComment)
        } else if self.eat("QUERY") {
            self.query().map(AlterAction::ModifyQuery)
        } else {
            Err(self.expected("what to modify, such as COLUMN"))
        }
    }

    fn update_action(&mut self) -> Result<AlterAction> {
        let assignments = self.assignments()?;
        let partition = self.in_partition()?;
        self.expect("WHERE")?;
        Ok(AlterAction::Update { assignments, partition, filter: self.expr()? })
    }

    fn delete_action(&mut self) -> Result<AlterAction> {
        let partition = self.in_partition()?;
        self.expect("WHERE")?;
        Ok(AlterAction::Delete { partition, filter: self.expr()? })
    }

    fn partition_action(&mut self) -> Result<AlterAction> {
        if !self.peek().is_any(&["DROP", "DETACH", "ATTACH", "REPLACE", "MOVE"]) {
            return Err(self.expected("DROP, DETACH, ATTACH, REPLACE or MOVE"));
        }
        let verb = self.advance().text.to_ascii_uppercase();
        let is_detached = verb == "DROP" && self.eat("DETACHED");
        let partition = self.partition_or_part()?.ok_or_else(|| self.expected("PARTITION or PART"))?;
        self.refuse("moving", &["TO DISK", "TO VOLUME", "TO SHARD"])?;
        let action = match verb.as_str() {
            "DROP" if is_detached => PartitionAction::DropDetached,
            "DROP" => PartitionAction::Drop,
            "DETACH" => PartitionAction::Detach,
            "ATTACH" => {
                self.after("FROM", Self::table_name)?.map_or(PartitionAction::Attach, PartitionAction::AttachFrom)
            }
            "REPLACE" => PartitionAction::ReplaceFrom(self.expect("FROM").and_then(|()| self.table_name())?),
            _ => PartitionAction::MoveTo(self.expect("TO TABLE").and_then(|()| self.table_name())?),
        };
        Ok(AlterAction::Partition { partition, action })
    }

    fn in_partition(&mut self) -> Result<Option<Partition>> {
        self.after("IN PARTITION", Self::partition)
    }

    pub(super) fn partition_or_part(&mut self) -> Result<Option<Partition>> {
        if self.eat("PART") {
            return Ok(Some(Partition::Part(self.expr()?)));
        }
        self.after("PARTITION", Self::partition)
    }

    /// From after the keyword PARTITION.
    pub(super) fn partition(&mut self) -> Result<Partition> {
        if self.eat("ALL") {
            Ok(Partition::All)
        } else if (self.ahead(1).kind == TokenKind::String || self.ahead(1).is("{")) && self.eat("ID") {
            self.expr().map(Partition::Id)
        } else {
            self.expr().map(Partition::Value)
        }
    }
}
