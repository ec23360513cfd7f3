{% from "questions/parts.html" import asked, worked %}
<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{# In a category's path, "/" leads to a subcategory and "//" is a plain slash. #}
<question type="category"><category><text>$course$/top/{{ title.strip(" /").replace("/", "//") }}</text></category></question>
{% for question, task in items %}
<question type="{{ "numerical" if task.value else "essay" }}">
  <name><text>{{ question.name }}</text></name>
  <questiontext format="html">
    <text>{{ asked(task, "@@PLUGINFILE@@") | forceescape }}</text>
{% if task.picture %}
    <file name="{{ task.file }}" path="/" encoding="base64">{{ base64(task.picture) }}</file>
{% endif %}
  </questiontext>
  <generalfeedback format="html"><text>{{ worked(task) | forceescape }}</text></generalfeedback>
  <defaultgrade>{{ task.points }}</defaultgrade>
{% if task.value %}
  <answer fraction="100"><text>{{ task.value }}</text><tolerance>{{ "%g" | format(task.tolerance) }}</tolerance></answer>
{% else %}
  <responseformat>editor</responseformat>
  <responsefieldlines>10</responsefieldlines>
  <graderinfo format="html"><text>{{ worked(task) | forceescape }}</text></graderinfo>
{% endif %}
  <tags><tag><text>lesson {{ question.lesson }}</text></tag><tag><text>{{ question.difficulty }}</text></tag></tags>
</question>
{% endfor %}
</quiz>
