; The template of an Angular component, and the names by which templates know a class.

((decorator
   (call_expression
     function: (identifier) @_decorator
     arguments: (arguments (object (pair key: (_) @_key value: [(string) (template_string)] @inject)))))
 (#eq? @_decorator "Component")
 (#eq? @_key "template")
 (#set! language "angular"))

((decorator
   (call_expression
     function: (identifier) @_decorator
     arguments: (arguments (object (pair key: (_) @_key value: [(string) (template_string)] @module @import.file)))))
 (#eq? @_decorator "Component")
 (#eq? @_key "templateUrl")
 (#set! registered))

((decorator
   (call_expression
     function: (identifier) @_decorator
     arguments: (arguments
       (object (pair key: (_) @_key value: [(string) (template_string)] @name @def.key)))))
 (#any-of? @_decorator "Component" "Directive" "Pipe")
 (#any-of? @_key "name" "selector")
 (#set! registered)
 (#set! unlisted)
 (#set! hidden))
