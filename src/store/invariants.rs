//! The rules of counting, each as a query for the tasks that break it.

use super::sql::sql;
use super::{Conn, Result};
use crate::domain::ids::TaskId;

pub struct Rule {
    /// Said of a task that breaks it.
    pub breach: &'static str,
    tasks: &'static str,
}

pub const RULES: [Rule; 9] = [
    Rule {
        breach: "more places for the crowd than judges",
        tasks: "SELECT t.id FROM places p JOIN tasks t ON t.id = p.task_id LEFT JOIN answers a ON a.id = p.answer_id
                WHERE p.slot > t.judges AND (a.id IS NULL OR a.assignment_id IS NOT NULL)",
    },
    Rule {
        breach: "fewer places than judges",
        tasks: "SELECT t.id FROM tasks t LEFT JOIN places p ON p.task_id = t.id
                WHERE NOT t.withdrawn GROUP BY t.id
                HAVING count(p.slot) < t.judges AND CASE WHEN t.stop_rule IS NULL THEN true ELSE NOT may_stop(t) END",
    },
    Rule {
        breach: "a place filed under another study or question",
        tasks: "SELECT t.id FROM places p JOIN tasks t ON t.id = p.task_id
                WHERE (p.study_id, p.question) <> (t.study_id, t.question)",
    },
    Rule {
        breach: "a place that holds a check, or differs from its answer",
        tasks: "SELECT p.task_id FROM places p LEFT JOIN answers a ON a.id = p.answer_id WHERE p.answer_id IS NOT NULL
                AND (a.task_id, a.worker_id, a.role, a.value, a.swapped, a.elapsed_ms)
                      IS DISTINCT FROM (p.task_id, p.worker_id, 'work', p.value, p.swapped, p.elapsed_ms)",
    },
    Rule {
        breach: "a place held by an excluded worker or a rejected answer",
        tasks: "SELECT task_id FROM places WHERE worker_id IN (SELECT id FROM workers WHERE excluded_at IS NOT NULL)
                OR answer_id IN (SELECT answer_id FROM rejected_answers)",
    },
    Rule {
        breach: "a place held by a lease that has ended, or never will",
        tasks: "SELECT p.task_id FROM places p JOIN assignments a ON a.id = p.assignment_id
                WHERE a.released OR a.expires_at IS NULL",
    },
    Rule {
        breach: "an answer left waiting beside a free place",
        tasks: "SELECT task_id FROM spare_answers WHERE task_id IN (SELECT task_id FROM places WHERE worker_id IS NULL)",
    },
    Rule {
        breach: "a counted answer that its worker replaced",
        tasks: "SELECT a.task_id FROM counted_answers a JOIN answers later USING (assignment_id, position)
                WHERE later.seq > a.seq",
    },
    Rule {
        breach: "an answer with no worker, or outside the options",
        tasks: "SELECT a.task_id FROM answers a LEFT JOIN tasks t ON t.id = a.task_id LEFT JOIN workers w ON w.id = a.worker_id
                WHERE w.id IS NULL OR (cardinality(t.options) = 0 OR a.value = ANY (t.options)) IS NOT TRUE",
    },
];

/// By study: how many tasks break the rule, and the first of them.
pub async fn breaches(conn: &mut Conn, rule: &Rule) -> Result<Vec<(String, i64, TaskId)>> {
    sql(format!(
        "SELECT coalesce(s.name, ''), count(DISTINCT broken.id), min(broken.id) FROM ({}) broken (id)
         LEFT JOIN tasks t ON t.id = broken.id LEFT JOIN studies s ON s.id = t.study_id GROUP BY 1 ORDER BY 1",
        rule.tasks
    ))
    .all(conn)
    .await
}
