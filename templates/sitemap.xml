<?xml version="1.0" encoding="UTF-8"?>
{% if parts > 0 -%}
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- for part in 0..parts %}
<sitemap><loc>{{ origin }}/sitemap.xml?part={{ part }}</loc></sitemap>
{%- endfor %}
</sitemapindex>
{%- else -%}
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>{{ origin }}/</loc></url>
{%- for recording in recordings %}
<url><loc>{{ origin }}/recordings/{{ recording.id }}</loc></url>
{%- endfor %}
</urlset>
{%- endif %}
