-- README.md is one folder above index.ipynb, so its links to other notebooks go through nbs/.
function Link(link)
  if quarto.doc.is_format("gfm") and link.target:match("^%w+/.*%.ipynb") then
    link.target = "nbs/" .. link.target
  end
  return link
end
