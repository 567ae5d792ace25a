; `src/extract/component/xaml.rs` finds the names in XAML, which has the rules of C# and needs no patterns.
