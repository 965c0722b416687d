(() => {
{{ asset_text("suggest.js") }}
{{ asset_text("results.js") }}
{{ asset_text("widget.js") }}
mountWidget(document.currentScript, {{ {
  "code": language(),
  "language": language_tags[language()],
  "terms": _("Search terms")|string,
  "search": _("Search")|string,
  "suggestions": _("Suggestions")|string,
  "failed": _("The results could not be shown here.")|string,
  "elsewhere": _("Open the search page")|string,
  "css": css,
}|tojson }});
})();
