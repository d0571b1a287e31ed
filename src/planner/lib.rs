//! Syntax trees to plans to pipelines.
