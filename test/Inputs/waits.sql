-- What waited for what, by source line.
WITH call_lines AS (
  SELECT calls.rowid AS call, line FROM calls JOIN operations ON operation = id)
SELECT 'line ' || waiter.line || ' waits for '
  || ifnull('line ' || giver.line, 'no recorded call')
FROM waits JOIN call_lines AS waiter USING (call)
  LEFT JOIN call_lines AS giver ON giver.call = awaited_call
ORDER BY waiter.call, giver.call;

WITH node_lines AS (
  SELECT DISTINCT node, line
  FROM graph_work JOIN work ON work.rowid = graph_work.work
    JOIN operations ON operation = id)
SELECT 'node of line ' || later.line || ' follows line ' || earlier.line
FROM graph_edges JOIN node_lines AS earlier ON earlier.node = from_node
  JOIN node_lines AS later ON later.node = to_node
ORDER BY later.line, earlier.line;
