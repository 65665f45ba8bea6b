<abi-corpus version='2.1'>
  <elf-variable-symbols>
    <elf-symbol name='abi_constants' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_abi_version' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_check' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_gpu_count' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_gpu_count_batch' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_gpu_count_packed' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_count' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_expand' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_fold' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_name' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_packed' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_last_error' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_options_enable' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_options_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_options_new' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_options_set' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_report_finding' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_report_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_report_not_checked' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_report_render' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_report_summary' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_tres_entry' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_tres_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_tres_parse' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_tres_totals' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_tres_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_version' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='probe.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='type-id-1'/>
    <enum-decl name='abi_constants' id='type-id-2'>
      <underlying-type type-id='type-id-3'/>
      <enumerator name='abi_GRESKY_OK' value='0'/>
      <enumerator name='abi_GRESKY_ERROR_ARGUMENT' value='1'/>
      <enumerator name='abi_GRESKY_ERROR_PARSE' value='2'/>
      <enumerator name='abi_GRESKY_ERROR_AMBIGUOUS' value='3'/>
      <enumerator name='abi_GRESKY_ERROR_LIMIT' value='4'/>
      <enumerator name='abi_GRESKY_ERROR_NOT_FOUND' value='5'/>
      <enumerator name='abi_GRESKY_ERROR_IO' value='6'/>
      <enumerator name='abi_GRESKY_ERROR_INTERNAL' value='7'/>
      <enumerator name='abi_GRESKY_SYNTAX_AUTO' value='0'/>
      <enumerator name='abi_GRESKY_SYNTAX_TRES' value='1'/>
      <enumerator name='abi_GRESKY_SYNTAX_REQUEST' value='2'/>
      <enumerator name='abi_GRESKY_SYNTAX_NODE' value='3'/>
      <enumerator name='abi_GRESKY_SYNTAX_DEVICES' value='4'/>
      <enumerator name='abi_GRESKY_SYNTAX_GRES' value='5'/>
      <enumerator name='abi_GRESKY_UNIT_COUNT' value='0'/>
      <enumerator name='abi_GRESKY_UNIT_BYTES' value='1'/>
      <enumerator name='abi_GRESKY_UNIT_SECONDS' value='2'/>
      <enumerator name='abi_GRESKY_UNIT_JOULES' value='3'/>
      <enumerator name='abi_GRESKY_UNIT_PERCENT' value='4'/>
      <enumerator name='abi_GRESKY_OPTION_CONF' value='1'/>
      <enumerator name='abi_GRESKY_OPTION_NODE' value='2'/>
      <enumerator name='abi_GRESKY_OPTION_SYSROOT' value='3'/>
      <enumerator name='abi_GRESKY_OPTION_TOPO' value='4'/>
      <enumerator name='abi_GRESKY_OPTION_LSCPU' value='5'/>
      <enumerator name='abi_GRESKY_OPTION_SLURM_VERSION' value='6'/>
      <enumerator name='abi_GRESKY_SWITCH_ALL_NODES' value='101'/>
      <enumerator name='abi_GRESKY_SWITCH_NO_HARDWARE' value='102'/>
      <enumerator name='abi_GRESKY_LEVEL_OK' value='0'/>
      <enumerator name='abi_GRESKY_LEVEL_WARNING' value='1'/>
      <enumerator name='abi_GRESKY_LEVEL_ERROR' value='2'/>
      <enumerator name='abi_GRESKY_FORMAT_TEXT' value='0'/>
      <enumerator name='abi_GRESKY_FORMAT_JSON' value='1'/>
      <enumerator name='abi_GRESKY_FORMAT_LINE' value='2'/>
    </enum-decl>
    <class-decl name='gresky_entry' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='detail' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='value' type-id='type-id-6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='unit' type-id='type-id-7' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gresky_finding' size-in-bits='640' is-struct='yes' visibility='default' id='type-id-8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='severity' type-id='type-id-9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='line' type-id='type-id-10' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='code' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='message' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='effect' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='file' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='source' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='fix' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='advice' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='nodes' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='further_edits' type-id='type-id-11' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gresky_gpu_type' size-in-bits='128' is-struct='yes' visibility='default' id='type-id-12'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='gpus' type-id='type-id-6' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gresky_summary' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-13'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='verdict' type-id='type-id-9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='version_is_assumed' type-id='type-id-10' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='slurm_version' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='nodes' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='finding_count' type-id='type-id-11' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='not_checked_count' type-id='type-id-11' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gresky_totals' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-14'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='gpus' type-id='type-id-6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='untyped' type-id='type-id-6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='shards' type-id='type-id-6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='mps' type-id='type-id-6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='type_count' type-id='type-id-11' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='entry_count' type-id='type-id-11' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint32_t' type-id='type-id-15' id='type-id-16'/>
    <typedef-decl name='__uint64_t' type-id='type-id-17' id='type-id-18'/>
    <typedef-decl name='gresky_format' type-id='type-id-10' id='type-id-19'/>
    <typedef-decl name='gresky_level' type-id='type-id-10' id='type-id-9'/>
    <typedef-decl name='gresky_option' type-id='type-id-10' id='type-id-20'/>
    <typedef-decl name='gresky_status' type-id='type-id-10' id='type-id-21'/>
    <typedef-decl name='gresky_switch' type-id='type-id-10' id='type-id-22'/>
    <typedef-decl name='gresky_syntax' type-id='type-id-10' id='type-id-23'/>
    <typedef-decl name='gresky_unit' type-id='type-id-10' id='type-id-7'/>
    <typedef-decl name='size_t' type-id='type-id-17' id='type-id-11'/>
    <typedef-decl name='uint32_t' type-id='type-id-16' id='type-id-10'/>
    <typedef-decl name='uint64_t' type-id='type-id-18' id='type-id-6'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='type-id-3'/>
    <type-decl name='unsigned int' size-in-bits='32' id='type-id-15'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='type-id-17'/>
    <qualified-type-def type-id='type-id-1' const='yes' id='type-id-24'/>
    <pointer-type-def type-id='type-id-24' size-in-bits='64' id='type-id-5'/>
    <pointer-type-def type-id='type-id-25' size-in-bits='64' id='type-id-26'/>
    <qualified-type-def type-id='type-id-5' const='yes' id='type-id-27'/>
    <pointer-type-def type-id='type-id-27' size-in-bits='64' id='type-id-28'/>
    <pointer-type-def type-id='type-id-5' size-in-bits='64' id='type-id-29'/>
    <qualified-type-def type-id='type-id-4' const='yes' id='type-id-30'/>
    <pointer-type-def type-id='type-id-30' size-in-bits='64' id='type-id-31'/>
    <pointer-type-def type-id='type-id-31' size-in-bits='64' id='type-id-32'/>
    <qualified-type-def type-id='type-id-8' const='yes' id='type-id-33'/>
    <pointer-type-def type-id='type-id-33' size-in-bits='64' id='type-id-34'/>
    <pointer-type-def type-id='type-id-34' size-in-bits='64' id='type-id-35'/>
    <qualified-type-def type-id='type-id-12' const='yes' id='type-id-36'/>
    <pointer-type-def type-id='type-id-36' size-in-bits='64' id='type-id-37'/>
    <pointer-type-def type-id='type-id-37' size-in-bits='64' id='type-id-38'/>
    <qualified-type-def type-id='type-id-39' const='yes' id='type-id-40'/>
    <pointer-type-def type-id='type-id-40' size-in-bits='64' id='type-id-41'/>
    <qualified-type-def type-id='type-id-42' const='yes' id='type-id-43'/>
    <pointer-type-def type-id='type-id-43' size-in-bits='64' id='type-id-44'/>
    <qualified-type-def type-id='type-id-45' const='yes' id='type-id-46'/>
    <pointer-type-def type-id='type-id-46' size-in-bits='64' id='type-id-47'/>
    <qualified-type-def type-id='type-id-13' const='yes' id='type-id-48'/>
    <pointer-type-def type-id='type-id-48' size-in-bits='64' id='type-id-49'/>
    <pointer-type-def type-id='type-id-49' size-in-bits='64' id='type-id-50'/>
    <qualified-type-def type-id='type-id-14' const='yes' id='type-id-51'/>
    <pointer-type-def type-id='type-id-51' size-in-bits='64' id='type-id-52'/>
    <pointer-type-def type-id='type-id-52' size-in-bits='64' id='type-id-53'/>
    <qualified-type-def type-id='type-id-54' const='yes' id='type-id-55'/>
    <pointer-type-def type-id='type-id-55' size-in-bits='64' id='type-id-56'/>
    <pointer-type-def type-id='type-id-39' size-in-bits='64' id='type-id-57'/>
    <pointer-type-def type-id='type-id-57' size-in-bits='64' id='type-id-58'/>
    <pointer-type-def type-id='type-id-42' size-in-bits='64' id='type-id-59'/>
    <pointer-type-def type-id='type-id-59' size-in-bits='64' id='type-id-60'/>
    <pointer-type-def type-id='type-id-45' size-in-bits='64' id='type-id-61'/>
    <pointer-type-def type-id='type-id-61' size-in-bits='64' id='type-id-62'/>
    <pointer-type-def type-id='type-id-21' size-in-bits='64' id='type-id-63'/>
    <pointer-type-def type-id='type-id-54' size-in-bits='64' id='type-id-64'/>
    <pointer-type-def type-id='type-id-64' size-in-bits='64' id='type-id-65'/>
    <pointer-type-def type-id='type-id-11' size-in-bits='64' id='type-id-66'/>
    <pointer-type-def type-id='type-id-67' size-in-bits='64' id='type-id-68'/>
    <pointer-type-def type-id='type-id-69' size-in-bits='64' id='type-id-70'/>
    <pointer-type-def type-id='type-id-71' size-in-bits='64' id='type-id-72'/>
    <pointer-type-def type-id='type-id-73' size-in-bits='64' id='type-id-74'/>
    <pointer-type-def type-id='type-id-75' size-in-bits='64' id='type-id-76'/>
    <pointer-type-def type-id='type-id-77' size-in-bits='64' id='type-id-78'/>
    <pointer-type-def type-id='type-id-79' size-in-bits='64' id='type-id-80'/>
    <pointer-type-def type-id='type-id-81' size-in-bits='64' id='type-id-82'/>
    <pointer-type-def type-id='type-id-83' size-in-bits='64' id='type-id-84'/>
    <pointer-type-def type-id='type-id-85' size-in-bits='64' id='type-id-86'/>
    <pointer-type-def type-id='type-id-87' size-in-bits='64' id='type-id-88'/>
    <pointer-type-def type-id='type-id-89' size-in-bits='64' id='type-id-90'/>
    <pointer-type-def type-id='type-id-91' size-in-bits='64' id='type-id-92'/>
    <pointer-type-def type-id='type-id-93' size-in-bits='64' id='type-id-94'/>
    <pointer-type-def type-id='type-id-95' size-in-bits='64' id='type-id-96'/>
    <pointer-type-def type-id='type-id-97' size-in-bits='64' id='type-id-98'/>
    <pointer-type-def type-id='type-id-99' size-in-bits='64' id='type-id-100'/>
    <pointer-type-def type-id='type-id-101' size-in-bits='64' id='type-id-102'/>
    <pointer-type-def type-id='type-id-103' size-in-bits='64' id='type-id-104'/>
    <pointer-type-def type-id='type-id-105' size-in-bits='64' id='type-id-106'/>
    <pointer-type-def type-id='type-id-107' size-in-bits='64' id='type-id-108'/>
    <pointer-type-def type-id='type-id-6' size-in-bits='64' id='type-id-109'/>
    <pointer-type-def type-id='type-id-110' size-in-bits='64' id='type-id-111'/>
    <pointer-type-def type-id='type-id-112' size-in-bits='64' id='type-id-113'/>
    <pointer-type-def type-id='type-id-114' size-in-bits='64' id='type-id-115'/>
    <pointer-type-def type-id='type-id-116' size-in-bits='64' id='type-id-117'/>
    <class-decl name='gresky_hostlist' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-39'/>
    <class-decl name='gresky_options' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-42'/>
    <class-decl name='gresky_report' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-45'/>
    <class-decl name='gresky_tres' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-54'/>
    <type-decl name='void' id='type-id-118'/>
    <var-decl name='abi_gresky_abi_version' type-id='type-id-108' mangled-name='abi_gresky_abi_version' visibility='default' elf-symbol-id='abi_gresky_abi_version'/>
    <var-decl name='abi_gresky_check' type-id='type-id-86' mangled-name='abi_gresky_check' visibility='default' elf-symbol-id='abi_gresky_check'/>
    <var-decl name='abi_gresky_gpu_count' type-id='type-id-74' mangled-name='abi_gresky_gpu_count' visibility='default' elf-symbol-id='abi_gresky_gpu_count'/>
    <var-decl name='abi_gresky_gpu_count_batch' type-id='type-id-68' mangled-name='abi_gresky_gpu_count_batch' visibility='default' elf-symbol-id='abi_gresky_gpu_count_batch'/>
    <var-decl name='abi_gresky_gpu_count_packed' type-id='type-id-76' mangled-name='abi_gresky_gpu_count_packed' visibility='default' elf-symbol-id='abi_gresky_gpu_count_packed'/>
    <var-decl name='abi_gresky_hostlist_count' type-id='type-id-82' mangled-name='abi_gresky_hostlist_count' visibility='default' elf-symbol-id='abi_gresky_hostlist_count'/>
    <var-decl name='abi_gresky_hostlist_expand' type-id='type-id-70' mangled-name='abi_gresky_hostlist_expand' visibility='default' elf-symbol-id='abi_gresky_hostlist_expand'/>
    <var-decl name='abi_gresky_hostlist_fold' type-id='type-id-78' mangled-name='abi_gresky_hostlist_fold' visibility='default' elf-symbol-id='abi_gresky_hostlist_fold'/>
    <var-decl name='abi_gresky_hostlist_free' type-id='type-id-111' mangled-name='abi_gresky_hostlist_free' visibility='default' elf-symbol-id='abi_gresky_hostlist_free'/>
    <var-decl name='abi_gresky_hostlist_name' type-id='type-id-84' mangled-name='abi_gresky_hostlist_name' visibility='default' elf-symbol-id='abi_gresky_hostlist_name'/>
    <var-decl name='abi_gresky_hostlist_packed' type-id='type-id-80' mangled-name='abi_gresky_hostlist_packed' visibility='default' elf-symbol-id='abi_gresky_hostlist_packed'/>
    <var-decl name='abi_gresky_last_error' type-id='type-id-26' mangled-name='abi_gresky_last_error' visibility='default' elf-symbol-id='abi_gresky_last_error'/>
    <var-decl name='abi_gresky_options_enable' type-id='type-id-106' mangled-name='abi_gresky_options_enable' visibility='default' elf-symbol-id='abi_gresky_options_enable'/>
    <var-decl name='abi_gresky_options_free' type-id='type-id-113' mangled-name='abi_gresky_options_free' visibility='default' elf-symbol-id='abi_gresky_options_free'/>
    <var-decl name='abi_gresky_options_new' type-id='type-id-102' mangled-name='abi_gresky_options_new' visibility='default' elf-symbol-id='abi_gresky_options_new'/>
    <var-decl name='abi_gresky_options_set' type-id='type-id-104' mangled-name='abi_gresky_options_set' visibility='default' elf-symbol-id='abi_gresky_options_set'/>
    <var-decl name='abi_gresky_report_finding' type-id='type-id-94' mangled-name='abi_gresky_report_finding' visibility='default' elf-symbol-id='abi_gresky_report_finding'/>
    <var-decl name='abi_gresky_report_free' type-id='type-id-115' mangled-name='abi_gresky_report_free' visibility='default' elf-symbol-id='abi_gresky_report_free'/>
    <var-decl name='abi_gresky_report_not_checked' type-id='type-id-92' mangled-name='abi_gresky_report_not_checked' visibility='default' elf-symbol-id='abi_gresky_report_not_checked'/>
    <var-decl name='abi_gresky_report_render' type-id='type-id-90' mangled-name='abi_gresky_report_render' visibility='default' elf-symbol-id='abi_gresky_report_render'/>
    <var-decl name='abi_gresky_report_summary' type-id='type-id-88' mangled-name='abi_gresky_report_summary' visibility='default' elf-symbol-id='abi_gresky_report_summary'/>
    <var-decl name='abi_gresky_tres_entry' type-id='type-id-98' mangled-name='abi_gresky_tres_entry' visibility='default' elf-symbol-id='abi_gresky_tres_entry'/>
    <var-decl name='abi_gresky_tres_free' type-id='type-id-117' mangled-name='abi_gresky_tres_free' visibility='default' elf-symbol-id='abi_gresky_tres_free'/>
    <var-decl name='abi_gresky_tres_parse' type-id='type-id-72' mangled-name='abi_gresky_tres_parse' visibility='default' elf-symbol-id='abi_gresky_tres_parse'/>
    <var-decl name='abi_gresky_tres_totals' type-id='type-id-96' mangled-name='abi_gresky_tres_totals' visibility='default' elf-symbol-id='abi_gresky_tres_totals'/>
    <var-decl name='abi_gresky_tres_type' type-id='type-id-100' mangled-name='abi_gresky_tres_type' visibility='default' elf-symbol-id='abi_gresky_tres_type'/>
    <var-decl name='abi_gresky_version' type-id='type-id-26' mangled-name='abi_gresky_version' visibility='default' elf-symbol-id='abi_gresky_version'/>
    <var-decl name='abi_constants' type-id='type-id-2' mangled-name='abi_constants' visibility='default' elf-symbol-id='abi_constants'/>
    <function-type size-in-bits='64' id='type-id-25'>
      <return type-id='type-id-5'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-107'>
      <return type-id='type-id-10'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-67'>
      <parameter type-id='type-id-28'/>
      <parameter type-id='type-id-11'/>
      <parameter type-id='type-id-23'/>
      <parameter type-id='type-id-109'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-69'>
      <parameter type-id='type-id-5'/>
      <parameter type-id='type-id-58'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-71'>
      <parameter type-id='type-id-5'/>
      <parameter type-id='type-id-23'/>
      <parameter type-id='type-id-5'/>
      <parameter type-id='type-id-65'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-73'>
      <parameter type-id='type-id-5'/>
      <parameter type-id='type-id-23'/>
      <parameter type-id='type-id-109'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-75'>
      <parameter type-id='type-id-5'/>
      <parameter type-id='type-id-11'/>
      <parameter type-id='type-id-11'/>
      <parameter type-id='type-id-23'/>
      <parameter type-id='type-id-109'/>
      <parameter type-id='type-id-63'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-77'>
      <parameter type-id='type-id-41'/>
      <parameter type-id='type-id-29'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-79'>
      <parameter type-id='type-id-41'/>
      <parameter type-id='type-id-29'/>
      <parameter type-id='type-id-66'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-81'>
      <parameter type-id='type-id-41'/>
      <parameter type-id='type-id-66'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-83'>
      <parameter type-id='type-id-41'/>
      <parameter type-id='type-id-11'/>
      <parameter type-id='type-id-29'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-85'>
      <parameter type-id='type-id-44'/>
      <parameter type-id='type-id-62'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-87'>
      <parameter type-id='type-id-47'/>
      <parameter type-id='type-id-50'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-89'>
      <parameter type-id='type-id-47'/>
      <parameter type-id='type-id-19'/>
      <parameter type-id='type-id-29'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-91'>
      <parameter type-id='type-id-47'/>
      <parameter type-id='type-id-11'/>
      <parameter type-id='type-id-29'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-93'>
      <parameter type-id='type-id-47'/>
      <parameter type-id='type-id-11'/>
      <parameter type-id='type-id-35'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-95'>
      <parameter type-id='type-id-56'/>
      <parameter type-id='type-id-53'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-97'>
      <parameter type-id='type-id-56'/>
      <parameter type-id='type-id-11'/>
      <parameter type-id='type-id-32'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-99'>
      <parameter type-id='type-id-56'/>
      <parameter type-id='type-id-11'/>
      <parameter type-id='type-id-38'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-101'>
      <parameter type-id='type-id-60'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-105'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-22'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-103'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-20'/>
      <parameter type-id='type-id-5'/>
      <return type-id='type-id-21'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-110'>
      <parameter type-id='type-id-57'/>
      <return type-id='type-id-118'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-112'>
      <parameter type-id='type-id-59'/>
      <return type-id='type-id-118'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-114'>
      <parameter type-id='type-id-61'/>
      <return type-id='type-id-118'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-116'>
      <parameter type-id='type-id-64'/>
      <return type-id='type-id-118'/>
    </function-type>
  </abi-instr>
</abi-corpus>
