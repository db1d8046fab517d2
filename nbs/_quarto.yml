project:
  type: website

format:
  html:
    theme: default
    css: styles.css
    toc: true
    html-math-method: mathml
    grid:
      sidebar-width: 290px
      body-width: 940px
      margin-width: 220px

filters: [readme.lua]

website:
  page-navigation: true
  sidebar:
    style: docked
    search: true
    collapse-level: 1

metadata-files: [nbdev.yml, sidebar.yml]
