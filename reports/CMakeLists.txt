find_package(pugixml REQUIRED)
ulpscope_layer(reports)
target_link_libraries(ulpscope_reports PUBLIC ulpscope_reference nlohmann_json::nlohmann_json pugixml::pugixml)

# The scripts run in this order, so main.js comes last.
set(assets page.html page.css tables.css plots/plots.css dom.js data.js tile.js matrix.js consistency.js plots/axis.js
    plots/canvas.js plots/errors.js plots/heat.js plots/charts.js plots/overlay.js detail.js overview.js main.js)
list(TRANSFORM assets PREPEND reports/html/assets/)
ulpscope_embed(ulpscope_reports html_assets ${assets})
