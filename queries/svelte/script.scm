; `src/extract/component` finds the code in the file. Each piece is read with the queries of TypeScript.

; `$: total = a + b` declares `total`, unless the script has done so.
((labeled_statement
   label: (_) @_label
   body: (expression_statement
     [(assignment_expression left: [(identifier) (array_pattern)] @pattern right: (_) @value) @def.variable
      (parenthesized_expression
        (assignment_expression left: (object_pattern) @pattern right: (_) @value) @def.variable)]))
 (#eq? @_label "$")
 (#not-match? @pattern "^\\$")
 (#set! unscoped))
