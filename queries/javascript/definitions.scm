; Parameters, classes, and what older code writes in place of classes.

(formal_parameters [(identifier) (object_pattern) (array_pattern)] @pattern @def.parameter)
(formal_parameters (assignment_pattern left: (_) @pattern right: (_) @value) @def.parameter)
((formal_parameters (rest_pattern (identifier) @name) @def.parameter) (#set! variadic) (#set! type "Array"))

(class_declaration (class_heritage (_) @base)) @def
(class (class_heritage (_) @base)) @expr.class

((field_definition property: (_) @name value: (_)? @value) @def.field (#set! member))
(field_definition value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.method
((field_definition "static") @def (#set! static))
((field_definition property: (private_property_identifier)) @def (#set! private))

; A function that is assigned to a member is a method of the object. An arrow keeps the `this` around
; it, so it counts only at the top level, where there is none.

((assignment_expression
   left: (member_expression object: (identifier) @owner @use.read property: (_) @name)
   right: [(function_expression body: (_) @body) (generator_function body: (_) @body)] @value) @def.method
 (#not-any-of? @owner "exports" "module"))
((program
   (expression_statement
     (assignment_expression
       left: (member_expression object: (identifier) @owner @use.read property: (_) @name)
       right: (arrow_function body: (_) @body) @value) @def.method))
 (#not-any-of? @owner "exports" "module"))

; In `a.get = a.header = function () {}` the function has a name that no definition shows.
((assignment_expression
   left: (member_expression) @_outer
   right: (assignment_expression right: [(function_expression) (arrow_function)]) @def)
 (#not-eq? @_outer "module.exports")
 (#set! aliased))

; `this.f = () => {}` is a method too. The definition is the function alone, which leaves `this` outside it.
((assignment_expression
   left: (member_expression object: (this) @owner property: (_) @name)
   right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @def.method) @extent)

; A function with a capital that assigns to `this` is a class, and its body a block within that.

((function_declaration
   name: (_) @name
   body: (statement_block
     (expression_statement (assignment_expression left: (member_expression object: (this))))) @scope) @def.class
 (#match? @name "^[A-Z]"))
((variable_declarator
   name: (identifier) @name
   value: (function_expression
     body: (statement_block
       (expression_statement (assignment_expression left: (member_expression object: (this))))) @scope) @value)
   @def.class
 (#match? @name "^[A-Z]"))

; Prototypes

((assignment_expression
   left: (member_expression
     object: (member_expression object: (_) @owner property: (_) @_prototype)
     property: (_) @name)
   right: [(function_expression body: (_) @body) (generator_function body: (_) @body)] @value) @def.method
 (#eq? @_prototype "prototype"))

((assignment_expression
   left: (member_expression object: (_) @owner property: (_) @_prototype)
   right: (object) @def.extension)
 (#eq? @_prototype "prototype"))

((call_expression
   function: (_) @_function
   arguments: (arguments
     . (member_expression object: (_) @owner property: (_) @_prototype)
     . (object) @def.extension))
 (#eq? @_function "Object.assign")
 (#eq? @_prototype "prototype"))

((assignment_expression
   left: (member_expression object: (_) @owner property: (_) @_prototype)
   right: [(new_expression constructor: (_) @base)
           (call_expression arguments: (arguments . (member_expression) @base))]) @def.extension
 (#eq? @_prototype "prototype"))

((call_expression
   function: [(identifier) @_function (member_expression property: (_) @_function)]
   arguments: (arguments . (_) @owner . (_) @base .)) @def.extension
 (#any-of? @_function "inherits" "setPrototypeOf"))
