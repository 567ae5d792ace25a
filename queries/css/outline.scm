; Each rule, by its whole list of selectors.
(rule_set (selectors) @name (block) @body) @def.key

"comment" @comment

(import_statement
  . [(string_value) @module (call_expression (arguments . [(string_value) (plain_value)] @module))])
  @import.file
