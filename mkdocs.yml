site_name: dgsim
site_description: Maya's dependency graph and nCloth, without Maya.
site_dir: build/site
use_directory_urls: false  # so that the pages can be read straight from the disk
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/site_hooks.py]
extra_css: [site.css]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, toc.integrate]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey}

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Installing: installing.md
  - A first shot: first_shot.md
  - A production shot: production_shot.md
  - Coming from Maya:
      - Same, different, missing: from_maya.md
      - Maya's scenes: maya_scenes.md
      - MEL and Maya's scripts: mel.md
      - Maya's constraints: maya_constraints.md
      - nCache: ncache.md
  - The editor:
      - Overview: editor.md
      - Menus: editor/menus.md
      - Scenes and autosave: editor/documents.md
      - Attribute Editor: editor/attributes.md
      - Outliner and Lists: editor/outliner.md
      - Node Editor: editor/node_editor.md
      - Viewport: editor/viewport.md
      - Selecting and painting: editor/tools.md
      - Timeline: editor/timeline.md
      - Plots: editor/plots.md
      - Script Editor: editor/scripting.md
      - Playblast: editor/playblast.md
      - Checking a scene: editor/checking.md
  - Command line: command_line.md
  - Wedges: wedges.md
  - Scripting: scripting.md
  - Bodies:
      - Cloth: cloth.md
      - Soft bodies: soft_bodies.md
      - Strands: strands.md
      - Dynamic colliders: dynamic_colliders.md
      - Particles: particles.md
      - Smoke and fire: pyro.md
  - Materials:
      - Presets: presets.md
      - Maps and vertex groups: maps.md
      - Shape: shape.md
      - Plasticity: plasticity.md
      - Tearing: tearing.md
  - Forces and contact:
      - Contact: contact.md
      - Constraints: constraints.md
      - Air and pressure: air.md
      - Forces: forces.md
      - Force fields: fields.md
      - Events: events.md
  - Working on a shot:
      - Sewing: sewing.md
      - Starting and pre-roll: starting.md
      - Wrap: wrap.md
      - Simulation resolution: proxies.md
      - Multigrid: multigrid.md
      - Simulation data: simulation_data.md
      - Shot fixes: shot_fixes.md
  - Extending dgsim:
      - Writing a node: writing_a_node.md
      - Plug-ins: plugins.md
      - The dependency graph: graph.md
      - Architecture: architecture.md
  - File formats: formats.md
  - Validation: validation.md
  - Performance: performance.md
  - Limits: limits.md
  - Attribute reference:  # docs/site_hooks.py adds a page for each node type
      - All node types: attribute_reference/index.md
