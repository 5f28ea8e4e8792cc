@import dev.tarn.console.Formats
@import dev.tarn.console.catalog.TimelinePages
@import dev.tarn.history.RollBackReport
@import java.util.List
@param String title
@param List<RollBackReport.Skipped> items
@if(!items.isEmpty())
  <section class="card">
    <header><h2>${title}</h2><span class="muted">${Formats.count(items.size())}@if(items.size() > TimelinePages.PLAN_LINES), of which the first ${TimelinePages.PLAN_LINES} are shown@endif</span></header>
    <ul class="rows">
      @for(var item : items.stream().limit(TimelinePages.PLAN_LINES).toList())
        <li>
          <div class="grow"><p><strong>${TimelinePages.name(item.namespace(), item.name())}</strong></p><p class="small muted">${item.reason()}</p></div>
          <span class="tag">${item.kind()}</span>
        </li>
      @endfor
    </ul>
  </section>
@endif
