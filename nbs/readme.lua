-- README.md is one folder above index.ipynb, so its links to other notebooks go through nbs/.
function Link(link)
  if link.target:match("^%w+/.*%.ipynb") then
    link.target = "nbs/" .. link.target
  end
  return link
end
