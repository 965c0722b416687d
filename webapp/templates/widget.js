(() => {
{{ asset_text("suggest.js") }}
{{ asset_text("widget.js") }}
mountSearchBox(document.currentScript, {{ {
  "terms": _("Search terms")|string,
  "search": _("Search")|string,
  "suggestions": _("Suggestions")|string,
  "css": asset_text("widget.css"),
}|tojson }});
})();
