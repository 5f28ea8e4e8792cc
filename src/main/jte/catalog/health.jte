@import dev.tarn.console.Listing
@import dev.tarn.console.View
@import dev.tarn.console.table.HealthPages
@param View view
@param Listing<HealthPages.Ranked> page
@if(page.isEmpty())
  <div class="card blank">
    <h2>No findings</h2>
    <p>A table is listed here when it has many small files, delete files or manifests, is short of room, has a writer that keeps losing commits, or cannot be maintained.</p>
  </div>
@else
  <section class="card">
    <header><h2>Tables with findings, worst first</h2></header>
    <ol class="rows">
      @for(var row : page.items())
        <li>
          <div class="grow findings">
            <a class="name" href="${row.table().href()}">@template.part.icon(name = "table")<span>${row.table().text()}</span></a>
            @for(var finding : row.findings())@template.part.finding(finding)@endfor
          </div>
        </li>
      @endfor
    </ol>
    @template.part.pager(page)
  </section>
@endif
