//! ALTER TABLE.

use super::{
    Assignment, ColumnDefinition, Constraint, Expr, IndexDefinition, Method, Name, OrderKey, Projection, Query,
    Setting, TableName, TtlRule,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Alter {
    pub table: TableName,
    pub actions: Vec<AlterAction>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AlterAction {
    AddColumn {
        column: Box<ColumnDefinition>,
        if_not_exists: bool,
        position: Option<Position>,
    },
    /// What the definition leaves out stays as it was. COMMENT COLUMN is one that gives only a comment.
    ModifyColumn {
        column: Box<ColumnDefinition>,
        if_exists: bool,
        position: Option<Position>,
    },
    /// `MODIFY COLUMN name REMOVE property`.
    RemoveColumnProperty {
        name: Name,
        if_exists: bool,
        property: ColumnProperty,
    },
    RenameColumn {
        from: Name,
        to: Name,
        if_exists: bool,
    },
    AddIndex {
        index: Box<IndexDefinition>,
        if_not_exists: bool,
        position: Option<Position>,
    },
    AddConstraint {
        constraint: Constraint,
        if_not_exists: bool,
    },
    AddProjection {
        projection: Projection,
        if_not_exists: bool,
    },
    Drop {
        element: Element,
        name: Name,
        if_exists: bool,
    },
    Clear {
        element: Element,
        name: Name,
        if_exists: bool,
        partition: Option<Partition>,
    },
    Materialize {
        element: Element,
        name: Name,
        if_exists: bool,
        partition: Option<Partition>,
    },
    Update {
        assignments: Vec<Assignment>,
        partition: Option<Partition>,
        filter: Expr,
    },
    Delete {
        partition: Option<Partition>,
        filter: Expr,
    },
    /// ADD, MODIFY, DROP, CLEAR or MATERIALIZE STATISTICS.
    Statistics {
        verb: StatisticsVerb,
        /// IF EXISTS, or after ADD, IF NOT EXISTS.
        is_optional: bool,
        /// Empty for ALL.
        columns: Vec<Name>,
        kinds: Vec<Method>,
    },
    /// APPLY DELETED MASK.
    ApplyDeletedMask(Option<Partition>),
    RewriteParts(Option<Partition>),
    Partition {
        partition: Partition,
        action: PartitionAction,
    },
    ModifyOrderBy(Vec<OrderKey>),
    /// `None` for REMOVE SAMPLE BY.
    ModifySampleBy(Option<Expr>),
    /// Empty for REMOVE TTL.
    ModifyTtl(Vec<TtlRule>),
    MaterializeTtl(Option<Partition>),
    /// RESET SETTING gives each the value DEFAULT.
    ModifySettings(Vec<Setting>),
    ModifyComment(String),
    ModifyQuery(Query),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StatisticsVerb {
    Add,
    Modify,
    Drop,
    Clear,
    Materialize,
}

impl StatisticsVerb {
    pub const ALL: &[(&str, Self)] = &[
        ("ADD STATISTICS", Self::Add),
        ("MODIFY STATISTICS", Self::Modify),
        ("DROP STATISTICS", Self::Drop),
        ("CLEAR STATISTICS", Self::Clear),
        ("MATERIALIZE STATISTICS", Self::Materialize),
    ];
}

/// A kind of named thing in a table's definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Column,
    Index,
    Constraint,
    Projection,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    First,
    After(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColumnProperty {
    Default,
    Materialized,
    Alias,
    Ephemeral,
    Comment,
    Codec,
    Ttl,
    Settings,
}

/// Some of a table's parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Partition {
    /// `PARTITION 202401`: a value of the partition key.
    Value(Expr),
    /// `PARTITION ID '202401'`.
    Id(Expr),
    /// `PARTITION ALL`.
    All,
    /// `PART 'all_1_1_0'`.
    Part(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PartitionAction {
    Drop,
    Detach,
    Attach,
    DropDetached,
    AttachFrom(TableName),
    ReplaceFrom(TableName),
    MoveTo(TableName),
}
