project:
  type: website

format:
  html:
    theme: default
    css: styles.css
    toc: true
    toc-depth: 2
    code-overflow: wrap
    html-math-method: mathml
    grid:
      sidebar-width: 290px
      body-width: 900px
      margin-width: 190px
      gutter-width: 1.25rem

filters: [readme.lua]

website:
  page-navigation: true
  sidebar:
    style: docked
    search: true
    collapse-level: 1

metadata-files: [nbdev.yml, sidebar.yml]
