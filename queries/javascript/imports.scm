; CommonJS's exports, which the file itself can use too.

((member_expression object: [(identifier) (member_expression)] @expr.this)
 (#any-of? @expr.this "exports" "module.exports")
 (#set! this_file))

((assignment_expression left: (member_expression) @_target right: (_) @value) @export
 (#eq? @_target "module.exports")
 (#set! name "export="))

((assignment_expression
   left: (member_expression) @_target
   right: [(function_expression name: (_) @name body: (_) @body) @def.function
           (class name: (_) @name body: (_) @body) @def.class]) @extent
 (#eq? @_target "module.exports")
 (#set! exported))

((assignment_expression
   left: (member_expression) @_target
   right: [(function_expression !name body: (_) @body) @def.function
           (arrow_function body: (_) @body) @def.function
           (class !name body: (_) @body) @def.class]) @extent
 (#eq? @_target "module.exports")
 (#set! name "default")
 (#set! exported))

((assignment_expression
   left: (member_expression) @_target
   right: (object
     [(shorthand_property_identifier) @value
      (pair key: (property_identifier) @name value: (identifier) @value)] @export))
 (#eq? @_target "module.exports")
 (#set! silent))

((assignment_expression
   left: (member_expression) @_target
   right: (object [(method_definition) (pair)] @def))
 (#eq? @_target "module.exports")
 (#set! exported))

; `exports.a = exports.b = void 0` only announces the names.
((assignment_expression
   left: (member_expression object: (_) @_target property: (_) @name)
   right: [(identifier) (member_expression) (call_expression) (new_expression) (object) (assignment_expression)] @value) @export
 (#any-of? @_target "exports" "module.exports")
 (#not-match? @value "=\\s*(void 0|undefined|null)$"))

((assignment_expression
   left: (member_expression object: (_) @_target property: (_) @name)
   right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)
           (generator_function body: (_) @body)] @value) @def.function
 (#any-of? @_target "exports" "module.exports")
 (#set! outward)
 (#set! exported))

((assignment_expression
   left: (member_expression object: (_) @_target property: (_) @name)
   right: (class body: (_) @body) @value) @def.class
 (#any-of? @_target "exports" "module.exports")
 (#set! outward)
 (#set! exported))

((assignment_expression
   left: (subscript_expression object: (_) @_target index: (string (string_fragment) @name))
   right: (_) @value) @export
 (#any-of? @_target "exports" "module.exports"))

; After `module.exports = f`, or before it, `f.g = g` adds an export.
((program
   (expression_statement
     (assignment_expression
       left: (member_expression object: (identifier) @object property: (_) @name)
       right: [(identifier) (member_expression) (call_expression) (new_expression) (object)] @value) @export))
 (#not-any-of? @object "exports" "module"))

((call_expression
   function: (member_expression) @_function
   arguments: (arguments
     . (_) @_target
     (object [(shorthand_property_identifier) @value (pair key: (property_identifier) @name value: (identifier) @value)] @export)))
 (#eq? @_function "Object.assign")
 (#any-of? @_target "exports" "module.exports")
 (#set! silent))

((call_expression
   function: (member_expression) @_function
   arguments: (arguments . (_) @_target (object [(method_definition) (pair)] @def)))
 (#eq? @_function "Object.assign")
 (#any-of? @_target "exports" "module.exports")
 (#set! exported))

((assignment_expression
   left: (member_expression) @_target
   right: (call_expression function: (member_expression) @_function arguments: (arguments . (identifier) @value))) @export
 (#eq? @_target "module.exports")
 (#eq? @_function "Object.assign")
 (#set! name "export="))

((assignment_expression
   left: (member_expression) @_target
   right: (call_expression
     function: (member_expression) @_function
     arguments: (arguments
       (object [(shorthand_property_identifier) @value (pair key: (property_identifier) @name value: (identifier) @value)] @export))))
 (#eq? @_target "module.exports")
 (#eq? @_function "Object.assign")
 (#set! silent))

((call_expression
   function: (member_expression) @_function
   arguments: (arguments
     . (_) @_target
     . (string (string_fragment) @name)
     . (object
         [(pair key: (_) @_key value: [(identifier) (member_expression)] @value)
          (pair key: (_) @_key value: (_ body: [(identifier) @value (member_expression) @value (_ (return_statement (_) @value))]))
          (method_definition name: (_) @_key body: (_ (return_statement (_) @value)))]))) @export
 (#eq? @_function "Object.defineProperty")
 (#any-of? @_target "exports" "module.exports")
 (#any-of? @_key "value" "get"))

; All that another module exports is passed on. The second form is what tsc writes for `export *`.
((call_expression
   function: (member_expression) @_function
   arguments: (arguments
     . (_) @_target
     (call_expression function: (identifier) @_loader arguments: (arguments . (string) @module .)) @import.all @expr.unknown))
 (#eq? @_function "Object.assign")
 (#any-of? @_target "exports" "module.exports")
 (#eq? @_loader "require")
 (#set! outward)
 (#set! required))
((call_expression
   function: [(identifier) @_function (member_expression property: (_) @_function)]
   arguments: (arguments
     . (call_expression function: (identifier) @_loader arguments: (arguments . (string) @module .)) @import.all @expr.unknown))
 (#eq? @_function "__exportStar")
 (#eq? @_loader "require")
 (#set! outward)
 (#set! required))
