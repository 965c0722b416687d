<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ site_name()[:16] }}</ShortName>
  <Description>{{ _("Search with %(name)s", name=site_name()) }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ public_url("/static/logo.svg") }}</Image>
  <Url type="text/html" method="get" template="{{ public_url('/search') }}?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" method="get" template="{{ public_url('/api/suggest') }}?q={searchTerms}&amp;opensearch=1"/>
</OpenSearchDescription>
