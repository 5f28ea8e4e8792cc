@import dev.tarn.console.Formats
@import dev.tarn.console.discovery.LineagePage
@import dev.tarn.lineage.Graph
@param Graph.Node node
@if(node instanceof Graph.TableNode table)
  <a class="node" href="${LineagePage.href(table)}" aria-current="${node.place().direction() == Graph.Direction.CENTER ? "true" : null}">
    <span class="name">@template.part.icon(Formats.word(table.kind()))<span title="${table.name().toString()}">${table.name().toString()}</span></span>
    <small>${table.name().namespace().catalog().project()} / ${table.name().namespace().catalog().id()}</small>
    !{var paths = String.join(" ", table.locations().stream().map(Object::toString).toList());}
    <span class="path" title="${paths}">${paths}</span>
  </a>
@elseif(node instanceof Graph.ExternalNode source)
  <div class="node outside">
    <span class="name">@template.part.icon("dataset")<span title="${source.name()}">${source.name()}</span></span>
    <small>Outside Tarn</small>
    <span class="path" title="${source.namespace()}">${source.namespace()}</span>
  </div>
@elseif(node instanceof Graph.JobNode job)
  <div class="node job ${Formats.word(job.state())}">
    <%-- Engines name a job APPLICATION.STEP, and the step tells more. --%>
    !{var name = job.name() == null ? "A job" : job.name(); int dot = name.indexOf('.');}
    <span class="name">@template.part.icon("job")<span title="${name}">${name.substring(dot + 1)}</span></span>
    <small>${job.state() == Graph.RunState.UNKNOWN ? "reported" : Formats.word(job.state())} @template.part.ago(job.time())@if(job.namespace() != null) in ${dot > 0 ? name.substring(0, dot) : job.namespace()}@endif</small>
  </div>
@endif
