; What JavaScript and TypeScript define with the same syntax.

"comment" @comment
(decorator) @decorator

; The body of a function or a namespace needs no scope besides that of its definition.

[(for_statement) (for_in_statement) (while_statement) (do_statement) (catch_clause) (switch_body)
 (class_static_block) (else_clause) (finally_clause) (labeled_statement)] @scope
(if_statement consequence: (statement_block) @scope)
(try_statement body: (statement_block) @scope)
(statement_block (statement_block) @scope)
(switch_case (statement_block) @scope)
(program (statement_block) @scope)

; Variables

(variable_declarator name: (_) @pattern value: (_)? @value) @def.variable
(lexical_declaration kind: "const" (variable_declarator) @def.constant)
((variable_declaration (variable_declarator) @def) (#set! unscoped))
(lexical_declaration . (variable_declarator) @def .) @extent
(variable_declaration . (variable_declarator) @def .) @extent

((for_in_statement kind: _ left: (_) @pattern @def.variable operator: "of" right: (_) @value)
 (#set! via "[Symbol.asyncIterator]? [Symbol.iterator]? __next__"))
(for_in_statement kind: _ left: (_) @pattern @def.variable operator: "in")
(catch_clause parameter: (_) @pattern @def.variable)
(arrow_function parameter: (identifier) @name @def.parameter)

; `this.f = this.f.bind(this)` makes no new member, so it is a write without a value.
(assignment_expression left: (_) @pattern) @assign
((assignment_expression right: (_) @value) @assign (#not-match? @value "^this\\.\\w+\\.bind\\("))
(augmented_assignment_expression left: (_) @pattern) @assign
(augmented_assignment_expression operator: ["??=" "||="] right: (_) @value) @assign
(update_expression argument: (_) @pattern) @assign

; Functions. All but arrows have a `this` of their own.

([(function_declaration name: (_) @name body: (_) @body)
  (generator_function_declaration name: (_) @name body: (_) @body)] @def.function
 (#set! own_this))

(variable_declarator name: (identifier) @name value: (arrow_function body: (_) @body) @value) @def.function
((variable_declarator
   name: (identifier) @name
   value: [(function_expression body: (_) @body) (generator_function body: (_) @body)] @value) @def.function
 (#set! own_this))

; The name of a function expression is seen from inside it alone.
; As a `value` or on the `right` of an assignment, it goes by the name that it is given there.
([(_ [(function_expression name: (_) @name body: (_) @body)
      (generator_function name: (_) @name body: (_) @body)] @def.function @scope
     !value !right)
  (binary_expression (function_expression name: (_) @name body: (_) @body) @def.function @scope)
  (assignment_expression
    left: (identifier)
    right: (function_expression name: (_) @name body: (_) @body) @def.function @scope)]
 (#set! own_this))

; These wrappers of React's give back the function, which has no other name.
((variable_declarator
   name: (identifier) @name
   value: (call_expression
     function: [(identifier) @_wrapper (member_expression property: (_) @_wrapper)]
     arguments: (arguments . (arrow_function body: (_) @body) @value))) @def.function
 (#any-of? @_wrapper "memo" "forwardRef" "useCallback"))

([(function_declaration "async") (method_definition "async")] @def (#set! async))
([(arrow_function "async") (function_expression "async")] @expr.lambda (#set! async))
([(variable_declarator value: [(arrow_function "async") (function_expression "async")])
  (pair value: [(arrow_function "async") (function_expression "async")])] @def
 (#set! async))

(return_statement (_) @value) @return
(arrow_function body: (_) @return)
((expression_statement (yield_expression "yield" . (_) @argument) @_yield @return @expr.literal)
 (#not-match? @_yield "^yield\\s*\\*|^await")
 (#set! type "Iterator"))

; Classes and object literals. `member` keeps a bare name from meaning a member.

(class_declaration name: (_) @name body: (_) @body) @def.class
(variable_declarator name: (identifier) @name value: (class body: (_) @body) @value) @def.class
(_ (class name: (_) @name body: (_) @body) @def.class @scope !value !right)
(assignment_expression left: (identifier) right: (class name: (_) @name body: (_) @body) @def.class @scope)
(class name: (_) @ignore)

((method_definition name: (_) @name body: (_) @body) @def.method (#set! member))
((class_body (method_definition name: (property_identifier) @_name) @def.constructor)
 (#eq? @_name "constructor"))
((method_definition "get") @def (#set! property) (#set! getter))
((method_definition "set") @def (#set! property) (#set! setter))
((method_definition "static") @def (#set! static))
((method_definition name: (private_property_identifier)) @def (#set! private))

((pair key: (property_identifier) @name value: (_) @value) @def.field (#set! member))
((pair key: (property_identifier) @name value: (class body: (_) @body) @value) @def.class (#set! member))
((shorthand_property_identifier) @name @value @def.field (#set! member))
((pair
   key: [(property_identifier) @name (string (string_fragment) @name)]
   value: [(function_expression body: (_) @body) (generator_function body: (_) @body)] @value) @def.method
 (#set! member))
((pair
   key: [(property_identifier) @name (string (string_fragment) @name)]
   value: (arrow_function body: (_) @body) @value) @def.method
 (#set! member)
 (#set! static))

; After a successful `instanceof`, a variable has that type.

((if_statement
   condition: (parenthesized_expression
     [(binary_expression left: (identifier) @name operator: "instanceof" right: (_) @type) @def.variable
      (binary_expression
        left: (binary_expression left: (identifier) @name operator: "instanceof" right: (_) @type) @def.variable
        operator: "&&")])
   consequence: (_) @within)
 (#set! narrowing))
((ternary_expression
   condition: (binary_expression left: (identifier) @name operator: "instanceof" right: (_) @type) @def.variable
   consequence: (_) @within)
 (#set! narrowing))
((binary_expression
   left: (binary_expression left: (identifier) @name operator: "instanceof" right: (_) @type)
   operator: "&&"
   right: (_) @within) @def.variable
 (#set! narrowing))
((if_statement
   condition: (parenthesized_expression
     (unary_expression
       operator: "!"
       argument: (parenthesized_expression
         (binary_expression left: (identifier) @name operator: "instanceof" right: (_) @type) @def.variable)))
   consequence: [(statement_block . (_) @_exit) (_) @_exit])
 (#match? @_exit "^(return|throw|continue|break)\\b")
 (#set! narrowing))
