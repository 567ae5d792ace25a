; Without an alias, a library is taken to be named as its path suggests: `yaml` for gopkg.in/yaml.v3,
; `redis` for github.com/redis/go-redis/v9. A package of the project says what its name is.
((import_spec !name path: (_) @module) @import
 (#set! binds "/(?:go[-.])?([^/]+?)(?:[-.]go)?(?:\\.v\\d+|/v(?:[2-9]|[1-9]\\d+))?$")
 (#set! package_name))
(import_spec name: (package_identifier) @alias path: (_) @module) @import
(import_spec name: (dot) path: (_) @module) @import.all
(import_spec name: (blank_identifier) path: (_) @module) @import.file
