//! A whole bug report, asked from a shell and from a server.

use std::time::Duration;

use serde_json::json;

use crate::process::measure;
use crate::server::Server;
use crate::{Bench, FEW, spread};

/// A made-up report about Django, as long as the usual real one.
const REPORT: &str = r#"Ordering by an annotated field fails after union() of filtered querysets
When two querysets are combined and the result is ordered by a name that comes from annotate(), the
query cannot be compiled. The same ordering works on each queryset alone, and worked before we
upgraded. It happens with both SQLite and PostgreSQL, and also breaks the changelist in the admin.
```python
from django.db.models import Count, F
recent = Book.objects.filter(year__gt=2000).annotate(readers=Count("loans"))
recent.union(Book.objects.exclude(author=None).values("id")).order_by(F("readers").desc())
```
Traceback (most recent call last):
  File "/env/site-packages/django/db/models/query.py", line 280, in __iter__
    self._fetch_all()
  File "/env/site-packages/django/db/models/sql/compiler.py", line 390, in get_order_by
    raise DatabaseError(
django.db.utils.DatabaseError: ORDER BY term does not match any column in the result set.
I expected QuerySet.order_by() to add the missing column to the select list of each part."#;

const SIMILAR: &str = "param text: String\n?[score, file, qualified] := \
    similar[$text, id, score], *symbol{id, file, qualified} :order -score";

impl Bench {
    pub fn search(&self, floor: Duration) {
        let from_shell = || measure(&mut self.codalog(&["search", REPORT])).time;
        spread("the first search", vec![from_shell()], floor);
        spread("a report, from a shell", (0..FEW).map(|_| from_shell()).collect(), floor);

        let mut server = Server::start(self.codalog(&["serve"]));
        let similar = json!({ "query": SIMILAR, "params": { "text": REPORT } });
        let times = (0..FEW).map(|_| server.call("datalog", similar.clone()));
        spread("  `similar`, from a server", times.collect(), floor);
        let times = (0..FEW).map(|_| server.call("explore", json!({ "query": REPORT })));
        spread("  `explore`, from a server", times.collect(), floor);
        server.stop();
    }
}
