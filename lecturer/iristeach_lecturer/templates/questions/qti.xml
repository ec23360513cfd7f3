{% from "questions/parts.html" import asked, worked %}
<?xml version="1.0" encoding="UTF-8"?>
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ ident }}" title="{{ title }}">
<section ident="root_section">
{% for question, task in items %}
<item ident="{{ ident }}-{{ question.name }}" title="{{ question.name }}">
  <itemmetadata><qtimetadata>
    <qtimetadatafield><fieldlabel>question_type</fieldlabel><fieldentry>{{ "numerical" if task.value else "essay" }}_question</fieldentry></qtimetadatafield>
    <qtimetadatafield><fieldlabel>points_possible</fieldlabel><fieldentry>{{ task.points }}</fieldentry></qtimetadatafield>
  </qtimetadata></itemmetadata>
  <presentation>
    <material><mattext texttype="text/html">{{ asked(task, "%24IMS-CC-FILEBASE%24/images") | forceescape }}</mattext></material>
    <response_str ident="response1" rcardinality="Single">
      <render_fib fibtype="{{ "Decimal" if task.value else "String" }}"><response_label ident="answer1"/></render_fib>
    </response_str>
  </presentation>
  <resprocessing>
    <outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
    <respcondition continue="Yes">
      <conditionvar><other/></conditionvar>
      <displayfeedback feedbacktype="Response" linkrefid="general_fb"/>
    </respcondition>
    <respcondition continue="No">
{% if task.value %}
      <conditionvar>
        <vargte respident="response1">{{ task.limits[0] }}</vargte>
        <varlte respident="response1">{{ task.limits[1] }}</varlte>
      </conditionvar>
      <setvar action="Set" varname="SCORE">100</setvar>
{% else %}
      <conditionvar><other/></conditionvar>
{% endif %}
    </respcondition>
  </resprocessing>
  <itemfeedback ident="general_fb">
    <flow_mat><material><mattext texttype="text/html">{{ worked(task) | forceescape }}</mattext></material></flow_mat>
  </itemfeedback>
</item>
{% endfor %}
</section>
</assessment>
</questestinterop>
